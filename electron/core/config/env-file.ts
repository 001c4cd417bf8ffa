import { stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { ConfigLocation } from '#shared/config';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { UnreadableError } from './problems';
import { readTextFile } from './text-file';
import { substitute } from './variables';

// Hermes reads the same file by python-dotenv's rules. Node's dotenv differs: it cuts `pass#word` at the
// `#` and keeps the backslash of `\"`, which would hand a server another secret than Hermes does.
const ASSIGNMENT =
  /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=(?:[ \t]*"((?:\\[^]|[^"\\])*)"|[ \t]*'((?:\\'|[^'])*)'|(.*))/gm;
const MENTION = /\$\{(?:env:)?([\w.-]+)/g;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

export function envPathOf(configPath: string): string {
  return join(dirname(configPath), '.env');
}

/** Empty if there is no such file. Throws `UnreadableError`. */
export async function readEnvText(path: string): Promise<string> {
  // A folder of this name is a Python environment.
  const isFolder = (await stat(path).catch(() => null))?.isDirectory();
  return isFolder ? '' : ((await readTextFile(path)) ?? '');
}

/** The variables of a `.env` file. Throws `UnreadableError`. */
export async function readEnvFile(
  path: string,
  env: Record<string, string | undefined>,
): Promise<Map<string, string>> {
  return parseEnv(await readEnvText(path), env);
}

/** The variables beside a config and, over them, those beside the one it took over. Throws `UnreadableError`. */
export async function readEnvFiles(
  { path, takenFrom }: ConfigLocation,
  env: Record<string, string | undefined>,
): Promise<Map<string, string>> {
  const own = await readEnvFile(envPathOf(path), env);
  return new Map([...own, ...(takenFrom ? await readEnvFile(envPathOf(takenFrom), env) : [])]);
}

/** A value may use the variables above it, and those of `env`. Throws `UnreadableError`. */
export function parseEnv(text: string, env: Record<string, string | undefined> = {}): Map<string, string> {
  const values = new Map<string, string>();
  const inherited = new Map(Object.entries(env));
  let copied = 0;
  for (const [, name = '', double, single, bare = ''] of text.replace(/\r\n?/g, '\n').matchAll(ASSIGNMENT)) {
    const value =
      double?.replace(/\\([\\'"nrt])/g, (_escape, letter: string) => ESCAPES[letter] ?? letter) ??
      single?.replace(/\\([\\'])/g, '$1') ??
      bare.replace(/\s#.*/, '').trim();
    // Forty lines that each repeat the last twice would fill any memory.
    for (const [, other = ''] of value.matchAll(MENTION)) copied += values.get(other)?.length ?? 0;
    if (copied > LIMITS.configBytes)
      throw new UnreadableError(1, say('config:file.envExpands', { limit: LIMITS.configBytes / 2 ** 20 }));
    values.set(
      name,
      // python-dotenv knows a shell's `${NAME:-default}`, and falls back only for a variable that is not set.
      substitute(
        value.replace(/\$\{(?=\w+:-)/g, '${env:'),
        (other, fallback) => values.get(other) ?? inherited.get(other) ?? fallback,
      ),
    );
  }
  return values;
}
