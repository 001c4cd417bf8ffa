import type { LocalEndpoint } from '#shared/config';
import { parseServerId } from '#shared/server-id';
import type { Releases } from './store/npm';
import { fetchingNpm, locateNpm, npmBeside, type NpmServices } from './users-npm';

/** What the user's npm knows of a package that an entry runs. It has no deadline but `signal`. */
export async function npmReleases(
  services: NpmServices,
  server: string,
  endpoint: LocalEndpoint,
  name: string,
  signal: AbortSignal,
): Promise<Releases> {
  const own = parseServerId(server).project === null ? npmBeside(endpoint.command) : null;
  const npm = await locateNpm(services, server, endpoint, own ?? 'npm');
  return fetchingNpm(services, npm, name).releases(name, signal);
}
