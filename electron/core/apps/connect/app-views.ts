import { UnreadableError } from '#core/config/problems';
import type { AppView } from '#shared/connect';
import { TalariaError } from '#shared/errors';
import { APPS, type App } from '../apps';
import { readDocument } from '../import/documents';
import type { AppDocument } from './app-document';
import { AppFile, isInstalled, pathOf } from './app-file';
import { hasBridgeEntry, isOwnEntry } from './own-entries';
import type { ConnectParts } from './parts';
import { ConnectionRecords, type ConnectionRecord } from './records';
import { routesOf } from './routes';
import { Wiring } from './wiring';

function standing(
  document: AppDocument,
  record: ConnectionRecord | undefined,
  parts: ConnectParts,
): Pick<AppView, 'state' | 'ownServers' | 'movedServers'> {
  const { app, text, format } = document;
  const { live, missing, dead } = routesOf(document, record, parts);
  const own = readDocument(text, format.name, { app }).servers.filter(
    ({ name, config, projectBound }) =>
      config.enabled && (projectBound || !isOwnEntry(document, document.entry(name))),
  );
  const counts = { ownServers: own.length, movedServers: live.length };
  // A demo has no records, and the entries that it finds belong to the Talaria that the user really runs.
  const isForeign = !record && parts.config.current.location.origin === 'samples';
  const isWired = parts.connectorOf(app.id).hasMainEntry
    ? live.length + dead.length > 0 || hasBridgeEntry(document)
    : record;
  if (isForeign || !isWired) return { ...counts, state: 'apart' };
  const wiring = new Wiring(document, [...live, ...missing], dead, parts);
  // The bridge leaves out a server that the app had an entry for, until it hears that the entry is gone.
  const hidesNone = parts.agents.byName(app.id)?.direct.every((server) => wiring.servers.includes(server));
  return { ...counts, state: wiring.isInPlace && hidesNone ? 'connected' : 'stale' };
}

async function viewOf(app: App, record: ConnectionRecord | undefined, parts: ConnectParts): Promise<AppView> {
  const path = record?.path ?? pathOf(app, parts.services);
  const view = { id: app.id, name: app.name, path, installed: isInstalled(path, parts.services) };
  try {
    return { ...view, ...standing((await AppFile.read(app, path)).document, record, parts), problem: null };
  } catch (error) {
    if (!(error instanceof TalariaError)) throw error;
    const { cause, message, phrase } = error;
    const problem = cause instanceof UnreadableError ? cause.problem : { message, phrase, line: null };
    return { ...view, state: record ? 'connected' : 'apart', ownServers: 0, movedServers: 0, problem };
  }
}

/** Every known app, whether or not it is on this machine. */
export async function appViews(parts: ConnectParts): Promise<AppView[]> {
  const records = new ConnectionRecords(parts.services.home).all();
  return Promise.all(
    APPS.map((app) =>
      viewOf(
        app,
        records.find((record) => record.app === app.id),
        parts,
      ),
    ),
  );
}
