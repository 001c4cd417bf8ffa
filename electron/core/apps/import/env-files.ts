import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { parseEnv } from '#core/config/env-file';
import { expandHome } from '#core/config/locate';
import { problemOf, Problems } from '#core/config/problems';
import { readTextFile } from '#core/config/text-file';
import { substitute, WORKSPACE_FOLDER } from '#core/config/variables';
import { isInside } from '#core/base/paths';
import { isObject } from '#shared/json';
import { say } from '#shared/message';
import type { FoundServer, ServersRead } from './found';
import { revised } from './translate';

export interface EnvFileBounds {
  /** Where a relative path starts. The file must lie in it, so that a cloned config cannot name one of the user's. */
  folder: string;
  userHome: string;
  project: string | undefined;
}

async function valuesIn(
  envFile: string,
  { folder, userHome, project }: EnvFileBounds,
): Promise<Map<string, string> | null> {
  const folders = new Map([
    [WORKSPACE_FOLDER, project],
    ['userHome', userHome],
  ]);
  // In the user's own config, a relative path means whichever project is open.
  if (folder === userHome && /^[\w.](?!:)/.test(envFile)) return null;
  const named = resolve(
    folder,
    substitute(expandHome(envFile, userHome), (name) => folders.get(name)),
  );
  const path = await realpath(named).catch(() => null);
  if (path === null || !isInside(path, await realpath(folder))) return null;
  const text = await readTextFile(path).catch((error: unknown) => void problemOf(error));
  return typeof text === 'string' ? parseEnv(text) : null;
}

async function withValues(server: FoundServer, bounds: EnvFileBounds): Promise<FoundServer | null> {
  const values = server.envFile === undefined ? null : await valuesIn(server.envFile, bounds);
  if (!values) return null;
  const { env } = server.entry;
  return revised(server, {
    ...server.entry,
    env: { ...Object.fromEntries(values), ...(isObject(env) && env) },
  });
}

/** Copies into `env` what each entry's `envFile` holds. One that cannot be read keeps its warning. */
export async function withEnvFiles(reading: ServersRead, bounds: EnvFileBounds): Promise<ServersRead> {
  let { problems } = reading;
  const servers: FoundServer[] = [];
  for (const server of reading.servers) {
    const filled = await withValues(server, bounds);
    servers.push(filled ?? server);
    if (!filled) continue;
    const notes = new Problems(server.name);
    notes.warn(server.line, 'envFile', say('apps:entry.envFileCopied'));
    problems = problems.flatMap((old) =>
      old.server === server.name && old.key === 'envFile' ? notes.all : old,
    );
  }
  return { servers, problems };
}
