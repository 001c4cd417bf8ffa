import { readFileSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import type { z } from 'zod';
import { messageOf, systemCodeOf, TalariaError } from '#shared/errors';
import { isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import { makeFolder, PRIVATE_FILE, writeAtomically } from './write';

export interface StoredFormat<Value> {
  version: number;
  schema: z.ZodType<Value>;
}

function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A JSON file in Talaria's home that carries the version of its format and that only the user can read. */
export class StoredFile<Value extends object> {
  constructor(
    readonly path: string,
    private readonly format: StoredFormat<Value>,
  ) {}

  /** `undefined` when there is no file. A damaged one is set aside, and one from a newer release is refused. */
  read(): Value | undefined {
    const { path, format } = this;
    let bytes: Buffer;
    try {
      bytes = readFileSync(path);
    } catch (error) {
      if (systemCodeOf(error) === 'ENOENT') return undefined;
      throw new TalariaError('failed', say('errors:cannotRead', { path, reason: messageOf(error) }));
    }
    const { version, ...fields } = parseObject(new TextDecoder().decode(bytes)) ?? {};
    if (typeof version === 'number' && version > format.version) {
      throw new TalariaError('failed', say('errors:newerFormat', { path, version, known: format.version }));
    }
    const parsed = format.schema.safeParse(fields);
    if (version === format.version && parsed.success) return parsed.data;
    renameSync(path, `${path}.damaged`);
    return undefined;
  }

  async write(value: Value): Promise<void> {
    const { path, format } = this;
    try {
      await makeFolder(dirname(path));
      await writeAtomically(path, `${JSON.stringify({ version: format.version, ...value }, null, 2)}\n`, {
        mode: PRIVATE_FILE,
      });
    } catch (error) {
      throw new TalariaError('failed', say('errors:cannotWrite', { path, reason: messageOf(error) }));
    }
  }
}
