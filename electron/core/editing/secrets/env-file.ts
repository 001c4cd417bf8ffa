import { rm } from 'node:fs/promises';
import type { Clock } from '#core/base/clock';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { explained } from '#core/storage/file-errors';
import { withLock } from '#core/storage/lock';
import { targetOf, PRIVATE_FILE, requireWritable } from '#core/storage/write';
import type { TypedSecret } from '#shared/secrets';
import { parseEnv } from '#core/config/env-file';
import { lineBreakOf } from '../yaml/splice';
import { EditableFile } from '../editable-file';

/** Every assignment is matched, so that a line inside another variable's quoted value is never taken for one. */
const ASSIGNMENT =
  /^([ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=(?:[ \t]*(?=[^\s#]))?)('(?:\\'|[^'])*'|"(?:\\[^]|[^"\\])*"|(?:[^\s#].*?(?<![ \t]))?(?=[ \t]+#|[ \t]*$)|)/gm;

/** Node's dotenv and python-dotenv disagree about escapes, so each form is used only where it needs none. */
function quoted(value: string): string | undefined {
  // python-dotenv expands `${…}` inside any quotes.
  if (/\$\{[^}]*\}|\0/.test(value)) return undefined;
  if (/^[\w@%+=:,./-]+$/.test(value)) return value;
  if (!/['\r\n]|\\\\|\\$/.test(value)) return `'${value}'`;
  if (!/["\\]/.test(value)) return `"${value.replaceAll('\n', '\\n').replaceAll('\r', '\\r')}"`;
  if (!/['\r]|\\\\|\\$/.test(value)) return `'${value}'`;
  return /^[\s'"`]|[#\r\n]|\s$/.test(value) ? undefined : value;
}

export function withEnvValue(text: string, name: string, value: string): string {
  if (!/^[A-Za-z_]\w*$/.test(name)) throw new TalariaError('invalid', say('editing:envName', { name }));
  const written = quoted(value);
  const lineBreak = lineBreakOf(text);
  const lead = /[^\n]$/.test(text) ? lineBreak : '';
  // Compared unexpanded, since a variable that uses this one is meant to follow it.
  const others = (source: string): string =>
    JSON.stringify([...parseEnv(source.replaceAll('${', '{'))].filter(([key]) => key !== name));
  const othersBefore = others(text);
  const result =
    written &&
    [
      text.replace(ASSIGNMENT, (whole: string, head: string, key: string) =>
        key === name ? head + written : whole,
      ),
      `${text}${lead}${name}=${written}${lineBreak}`,
    ].find((candidate) => parseEnv(candidate).get(name) === value && others(candidate) === othersBefore);
  if (!result) throw new TalariaError('invalid', say('editing:envValue', { name }));
  return result;
}

function changeFile<Result>(
  path: string,
  clock: Clock,
  change: (file: EditableFile) => Promise<Result>,
): Promise<Result> {
  return explained(path, async () => {
    const target = await targetOf(path);
    return withLock(target, clock, async () => change(await EditableFile.read(target)));
  });
}

/**
 * Sets variables in the `.env` at `path`, which is left with mode 0600 and its other bytes as they were.
 * What it answers takes that back, unless the file has changed since.
 */
export function setEnvValues(
  path: string,
  variables: TypedSecret[],
  clock: Clock,
): Promise<() => Promise<void>> {
  return changeFile(path, clock, async (old) => {
    const text = variables.reduce((rest, { name, value }) => withEnvValue(rest, name, value), old.text);
    await requireWritable(old.path);
    await old.replace(text, PRIVATE_FILE);
    return () =>
      changeFile(path, clock, async (now) => {
        if (now.text === text) await (old.exists ? now.replace(old.text) : rm(now.path));
      });
  });
}
