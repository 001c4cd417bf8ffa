import type { PackageRef } from '#shared/server';
import type { PackageStore } from '#core/launch/store/store';
import { packagesOf } from '#core/packages/command-line';
import type { ServerDefinition } from './definition';

/** The package that a server's entry names, with the version only if the entry has one. */
export function packageNamedBy({ entry: { config } }: ServerDefinition): PackageRef | null {
  return config.transport === 'stdio' ? (packagesOf(config.command, config.args)[0] ?? null) : null;
}

/** The same, at the version that runs, or that would if it started now. */
export function packageOf(server: ServerDefinition, store: PackageStore): PackageRef | null {
  const named = packageNamedBy(server);
  if (!named) return null;
  const { leading, entry, id } = server;
  const mayRunFromStore =
    entry.config.transport === 'stdio' && entry.config.managed && !leading.supervisor.connection;
  const lastRun = mayRunFromStore ? store.versionOf(id, named.name) : null;
  return { ...named, version: leading.version ?? named.version ?? lastRun };
}
