import type { LocalEndpoint } from '#shared/config';
import type { PackageRef } from '#shared/server';
import { digest } from '#core/catalog/listing/stored-listing';
import type { PackageStore } from '#core/launch/store/store';
import type { ServerDefinition } from '#core/servers/definition';
import { packageNamedBy, packageOf } from '#core/servers/package-of';
import type { Switch } from './update-records';

/** A server that runs a registry's package, as it is at one moment. */
export interface Packaged {
  server: ServerDefinition;
  endpoint: LocalEndpoint;
  /** Its version is the one that the entry names, if any. */
  subject: PackageRef;
  /** The version that it runs. */
  current: string | null;
}

export function packagedOf(server: ServerDefinition, store: PackageStore): Packaged | undefined {
  const endpoint = server.entry.config;
  const subject = packageNamedBy(server);
  if (!subject || endpoint.transport !== 'stdio') return undefined;
  return { server, endpoint, subject, current: subject.version ?? packageOf(server, store)?.version ?? null };
}

export const switchKey = ({ server, subject }: Packaged): string =>
  digest([server.origin.file, server.name, subject.name]);

/** An update can be undone for as long as the entry names the version that it wrote. */
export const undoable = (packaged: Packaged, switches: Switch[]): Switch | undefined => {
  const key = switchKey(packaged);
  return switches.find((made) => made.key === key && made.to === packaged.subject.version);
};
