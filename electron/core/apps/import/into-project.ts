import { relative } from 'node:path';
import { isInside } from '#core/base/paths';
import type { ImportedSource, FoundServer } from './found';
import { revised } from './translate';

function withOwnCwd(server: FoundServer, project: string): FoundServer {
  const { cwd, ...entry } = server.entry;
  if (server.project === undefined || typeof cwd !== 'string' || !isInside(cwd, project)) return server;
  const own = relative(project, cwd).replaceAll('\\', '/');
  return revised(server, own === '' ? entry : { ...entry, cwd: own }) ?? server;
}

/** A project's file is committed, so it names its folders as every clone has them. Its servers are offered there alone. */
export function intoProject(found: ImportedSource, project: string): ImportedSource {
  return {
    ...found,
    servers: found.servers.map((server) => withOwnCwd(server, project)),
    problems: found.problems.filter(({ key, severity }) => key !== 'scope' || severity !== 'info'),
  };
}
