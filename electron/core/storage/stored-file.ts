import { existsSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { z } from 'zod';
import { messageOf, systemCodeOf, TalariaError } from '#shared/errors';
import { isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import { explained } from './file-errors';
import { HOME_FILES, versionOf, type StoredFormat } from './formats';
import { makeFolder, PRIVATE_FILE, writeAtomically } from './write';

/** Matches the name of a file that was set aside, and captures the name that it had. */
export const SET_ASIDE = /^(.+\.json)\.damaged(?:-\d+)?$/;

/** `undefined` when there is no file, and empty when it holds no object. Throws if its version is past `known`. */
export function readVersioned(path: string, known: number): JsonObject | undefined {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    if (error instanceof SyntaxError) return {};
    if (systemCodeOf(error) === 'ENOENT') return undefined;
    throw new TalariaError('failed', say('errors:cannotRead', { path, reason: messageOf(error) }));
  }
  if (!isObject(value)) return {};
  const { version } = value;
  if (typeof version === 'number' && version > known)
    throw new TalariaError('failed', say('errors:newerFormat', { path, version, known }));
  return value;
}

/** The fields as the newest version has them, or `undefined` if the file names no version. */
function upgraded(
  { version, ...fields }: JsonObject,
  { upgrades = [] }: StoredFormat,
): JsonObject | undefined {
  if (typeof version !== 'number' || !Number.isInteger(version) || version < 1) return undefined;
  return upgrades.slice(version - 1).reduce((older, upgrade) => upgrade(older), fields);
}

function setAside(path: string): void {
  let free = `${path}.damaged`;
  for (let number = 2; existsSync(free); number++) free = `${path}.damaged-${number}`;
  try {
    renameSync(path, free);
  } catch (error) {
    // Another process may have been quicker.
    if (systemCodeOf(error) !== 'ENOENT')
      throw new TalariaError('failed', say('errors:cannotWrite', { path, reason: messageOf(error) }));
  }
}

/** A JSON file in Talaria's home that carries the version of its format and that only the user can read. */
export class StoredFile<Value extends object> {
  /** Whether the file is known to be neither unreadable nor a newer release's. */
  private mayReplace = false;

  constructor(
    readonly path: string,
    private readonly format: StoredFormat,
    private readonly schema: z.ZodType<Value>,
  ) {}

  /**
   * `undefined` when there is no file. A damaged one is set aside, where `noticesOf` finds it.
   * An older one is upgraded as it is read, and stays as it is on disk until the next write.
   */
  read(): Value | undefined {
    const { path, format, schema } = this;
    this.mayReplace = false;
    const stored = readVersioned(path, versionOf(format));
    const value = stored && schema.safeParse(upgraded(stored, format)).data;
    if (stored && !value) setAside(path);
    this.mayReplace = true;
    return value;
  }

  async write(value: Value): Promise<void> {
    const { path, format } = this;
    if (!this.mayReplace) this.read();
    const text = `${JSON.stringify({ version: versionOf(format), ...value }, null, 2)}\n`;
    await explained(path, async () => {
      await makeFolder(dirname(path));
      await writeAtomically(path, text, { mode: PRIVATE_FILE });
    });
  }
}

export function homeFile<Value extends object>(
  home: string,
  name: keyof typeof HOME_FILES,
  schema: z.ZodType<Value>,
): StoredFile<Value> {
  return new StoredFile(join(home, name), HOME_FILES[name], schema);
}
