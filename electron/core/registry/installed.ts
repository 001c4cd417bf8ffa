import { isContainer } from '#core/apps/import/command-kinds';
import { subjectOf } from '#core/apps/import/guess-name';
import type { LoadedConfig } from '#core/config/loaded-config';
import { packagesOf } from '#core/packages/command-line';
import { normalisePythonName } from '#core/packages/specifiers';
import type { ServerConfig } from '#shared/config';
import { isList, isObject, type JsonObject } from '#shared/json';

const DOCKER_HUB = /^((index|registry-1|hub)\.)?docker\.(io|com)\/(library\/)?/;

/** An image without its tag, and however Docker Hub is spelt. */
export const repositoryOf = (image: string): string =>
  image.replace(/(:[\w.-]+)?(@.*)?$/, '').replace(DOCKER_HUB, '');

/** A query holds keys and settings, and does not make another server. */
const addressOf = (url: string): string => `remote ${url.replace(/\/?([?#].*)?$/s, '').toLowerCase()}`;

function packageOf(type: string, name: string): string {
  if (/^(oci|docker)$/i.test(type)) return `oci ${repositoryOf(name)}`;
  return /^pypi$/i.test(type) ? `pypi ${normalisePythonName(name)}` : `${type} ${name}`;
}

function sourcesOfEntry(config: ServerConfig): string[] {
  if (config.transport !== 'stdio') return [addressOf(config.url)];
  const { command, args } = config;
  if (isContainer(command)) return [packageOf('oci', subjectOf(args) ?? '')];
  return packagesOf(command, args).map(({ ecosystem, name }) => packageOf(ecosystem, name));
}

/** Its packages and remotes, in a form that does not depend on version or spelling. */
export function sourcesOfServer({ packages, remotes }: JsonObject): string[] {
  return [packages, remotes]
    .flatMap((list) => (isList(list) ? list.filter(isObject) : []))
    .flatMap(({ url, identifier, registryType, registry_type: type = registryType }) => {
      if (typeof url === 'string') return addressOf(url);
      return typeof type === 'string' && typeof identifier === 'string' ? packageOf(type, identifier) : [];
    });
}

/** The name of the entry that runs each source. */
export function namesBySource(entries: LoadedConfig['entries']): Map<string, string> {
  return new Map(
    [...entries].flatMap(([name, entry]) =>
      'config' in entry ? sourcesOfEntry(entry.config).map((source): [string, string] => [source, name]) : [],
    ),
  );
}

/** Tells which of `entries` runs one of the packages or remotes of a `server.json`, in any version. */
export function installedIn(entries: LoadedConfig['entries']): (server: JsonObject) => string | undefined {
  const names = namesBySource(entries);
  return (server) => sourcesOfServer(server).flatMap((source) => names.get(source) ?? [])[0];
}
