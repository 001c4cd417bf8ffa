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

export function routesOf(
  document: AppDocument,
  record: ConnectionRecord | undefined,
  parts: ConnectParts,
): Routes {
  const wired = movedEntries(record, document);
  const { location, exists, parses, entries } = parts.config.current;
  const connector = parts.connectorOf(document.app.id);
  if (!record || !connector.usesConfig(location) || !exists || !parses)
    return { live: wired, missing: [], dead: [] };
  return {
    live: wired.filter(([, server]) => entries.has(server)),
    missing: connector.missingRoutes(document, wired, parts),
    dead: wired.filter(([, server]) => !entries.has(server)).map(([entry]) => entry),
  };
}
