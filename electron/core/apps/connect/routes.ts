import { writtenIn } from '#core/config/loaded-config';
import { agentOf, mayUse } from './app-agent';
import type { AppDocument } from './app-document';
import { movedEntries } from './own-entries';
import type { ConnectParts } from './parts';
import type { ConnectionRecord, EntryRoute } from './records';

/** How an app's entries stand to the servers that the config has now. */
export interface EntryRoutes {
  live: EntryRoute[];
  /** Those of `live` whose local server was given no scope, as release 1 moved them. */
  unscoped: EntryRoute[];
  /** Servers that the app should have an entry for, and has not. */
  missing: EntryRoute[];
  /** Entries whose server is gone. */
  dead: string[];
  /** Entries whose server the app's agent may no longer use. */
  excluded: string[];
}

export function routesOf(
  document: AppDocument,
  record: ConnectionRecord | undefined,
  parts: ConnectParts,
): EntryRoutes {
  const { app } = document;
  const wired = movedEntries(record, document);
  const loaded = parts.config.current;
  const connector = parts.connectorOf(app.id);
  if (!record || !connector.usesConfig(loaded.location) || !loaded.exists || !loaded.parses)
    return { live: wired, unscoped: [], missing: [], dead: [], excluded: [] };
  const { agent } = agentOf(app.id, parts);
  const present = wired.filter(([, server]) => loaded.entries.has(server));
  const live = present.filter(([, server]) => mayUse(agent, server, parts));
  const isUnscoped = ([entry, server]: EntryRoute): boolean => {
    const written = writtenIn(loaded, server);
    return written?.transport === 'stdio' && written.scope_inferred && !record.shared.includes(entry);
  };
  const entriesOf = (routes: EntryRoute[], except: EntryRoute[]): string[] =>
    routes.filter((route) => !except.includes(route)).map(([entry]) => entry);
  return {
    live,
    unscoped: app.hasNoProjects ? [] : live.filter(isUnscoped),
    missing: connector.missingRoutes(document, wired, parts),
    dead: entriesOf(wired, present),
    excluded: entriesOf(present, live),
  };
}
