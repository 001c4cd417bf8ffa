import { serversNamed } from '#core/catalog/toolsets';
import type { AppDocument } from './app-document';
import { movedEntries } from './own-entries';
import type { ConnectParts } from './parts';
import type { ConnectionRecord, Route } from './records';

/** How an app's entries stand to the servers that the config has now. */
export interface Routes {
  live: Route[];
  /** Servers that the app should have an entry for, and has not. */
  missing: Route[];
  /** Entries whose server is gone. */
  dead: string[];
}

/** Hermes has no bridge entry, so it gets one for each server that it may use. */
export function newToHermes(
  servers: string[],
  hermes: AppDocument,
  wired: Route[],
  { agents }: ConnectParts,
): Route[] {
  const reached = new Set(wired.map(([, server]) => server));
  return [...serversNamed(agents.byName('hermes')?.toolsets ?? servers, servers)]
    .filter((server) => !reached.has(server) && !hermes.entries.has(server))
    .map((server) => [server, server]);
}

export function routesOf(
  document: AppDocument,
  record: ConnectionRecord | undefined,
  parts: ConnectParts,
): Routes {
  const wired = movedEntries(record, document);
  const { location, exists, parses, entries } = parts.config.current;
  const isHermes = document.app.id === 'hermes';
  const isTheirConfig = isHermes ? location.hermesProfile !== undefined : location.origin !== 'samples';
  if (!record || !isTheirConfig || !exists || !parses) return { live: wired, missing: [], dead: [] };
  return {
    live: wired.filter(([, server]) => entries.has(server)),
    missing: isHermes ? newToHermes([...entries.keys()], document, wired, parts) : [],
    dead: wired.filter(([, server]) => !entries.has(server)).map(([entry]) => entry),
  };
}
