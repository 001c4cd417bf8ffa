import { FailureError } from '#shared/failure';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Network } from '#core/base/network';
import { npmReleases } from '#core/launch/releases';
import { ownerMark, type NpmServices } from '#core/launch/users-npm';
import { runnerOption } from '#core/packages/command-line';
import type { Packaged } from './packaged';
import { askPypi, indexesOf } from './pypi';
import type { ListedReleases } from './releases';

/** Where one package's releases are listed. */
export interface ReleaseSource {
  /** Equal for two entries that ask the same registry. It is stored as a digest, so it holds no password. */
  identity: unknown;
  ask: (signal: AbortSignal) => Promise<ListedReleases>;
}

export type SourceServices = NpmServices & { network: Network };

function withReason(error: unknown): never {
  if (!(error instanceof FailureError)) throw error;
  const { cause, summary, evidence } = error.failure;
  if (cause === 'registry-unreachable') throw new TalariaError('unavailable', say('updating:unreachable'));
  // For any other trouble of npm's the summary speaks of an install, and npm's own words say more.
  throw cause === 'install-failed'
    ? new Error(evidence.slice(0, 2).join(' '))
    : new TalariaError('failed', summary);
}

function npmSource(services: SourceServices, packaged: Packaged): ReleaseSource {
  const { server, subject } = packaged;
  const registry = runnerOption(packaged.endpoint.command, packaged.endpoint.args, '--registry').at(-1);
  const env = { ...packaged.endpoint.env, ...(registry && { npm_config_registry: registry }) };
  const endpoint = { ...packaged.endpoint, env };
  return {
    identity: ownerMark(server.id, endpoint, false),
    async ask(signal) {
      const answer = npmReleases(services, server.id, endpoint, subject.name, signal);
      const { tags, versions, times } = await answer.catch(withReason);
      const releases = versions.map((version) => ({
        version,
        publishedAt: Date.parse(times[version] ?? '') || null,
        isWithdrawn: false,
      }));
      return { tags, releases };
    },
  };
}

function pypiSource({ env, network }: SourceServices, { endpoint, subject }: Packaged): ReleaseSource {
  const indexes = indexesOf(endpoint, env);
  return {
    identity: indexes.map((index) => URL.parse(index)).flatMap((url) => [url?.host, url?.pathname]),
    ask: (signal) => askPypi(network.fetch, indexes, subject.name, signal),
  };
}

export const sourceOf = (services: SourceServices, packaged: Packaged): ReleaseSource =>
  (packaged.subject.ecosystem === 'npm' ? npmSource : pypiSource)(services, packaged);
