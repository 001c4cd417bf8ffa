import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { LocalEndpoint } from '#shared/config';
import { parseServerId } from '#shared/server-id';
import type { PublishedVersions } from './store/npm';
import { fetchingNpm, locateNpm, npmBeside, type NpmServices } from './users-npm';

/** What the user's npm knows of a package that an entry runs. It has no deadline but `signal`. */
export async function npmReleases(
  services: NpmServices,
  server: string,
  endpoint: LocalEndpoint,
  name: string,
  signal: AbortSignal,
): Promise<PublishedVersions> {
  const own = parseServerId(server).project === null ? npmBeside(endpoint.command) : null;
  const npm = await locateNpm(services, server, endpoint, own ?? 'npm');
  // When a registry is down, npm answers from its cache and does not say so.
  const cache = await mkdtemp(join(tmpdir(), 'talaria-npm-'));
  try {
    const uncached = { ...npm, env: { ...npm.env, npm_config_cache: cache } };
    return await fetchingNpm(services, uncached, name).releases(name, signal);
  } finally {
    await rm(cache, { recursive: true, force: true, maxRetries: 3 });
  }
}
