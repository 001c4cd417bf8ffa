import { readdir } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { keysOf } from '#core/editing/yaml/reading';
import { UnreadableError } from '#core/config/problems';
import type { AppView } from '#shared/connect';
import { TalariaError } from '#shared/errors';
import { say, type Message, type PhraseId } from '#shared/message';
import { APPS, type App } from '../apps';
import { readDocument } from '../import/documents';
import type { AppDocument } from './app-document';
import { AppFile, isInstalled, pathOf } from './app-file';
import { hasBridgeEntry, isOwnEntry, movedEntries, tokensIn } from './own-entries';
import type { ConnectParts } from './parts';
import { ConnectionRecords, type ConnectionRecord } from './records';
import { routesOf, type EntryRoutes } from './routes';
import { Wiring } from './wiring';

const namesOf = (names: string[]): string => names.map((name) => `“${name}”`).join(', ');

/** Why an app that Connect has wired needs connecting again. Empty if it does not. */
function reasonsToRepair(
  document: AppDocument,
  record: ConnectionRecord | undefined,
  { live, unscoped, missing, dead, excluded }: EntryRoutes,
  parts: ConnectParts,
): Message[] {
  const agent = parts.agents.byName(document.app.id);
  if (!agent) return [say('connect:stale.revoked')];
  const wiring = new Wiring(document, { routes: live }, parts);
  // The main entry leaves out a server that the app had an entry for, until it hears that the entry is gone.
  const remaining = record ? [...movedEntries(record, document), ...record.twins] : [];
  const hidden = agent.direct.filter((server) => !remaining.some(([, other]) => other === server));
  const about = (id: PhraseId, names: string[]): Message[] =>
    names.length > 0 ? [say(id, { names: namesOf(names) })] : [];
  const hasOldToken = tokensIn(document.section).length > 0 && wiring.needsToken && !wiring.knownToken;
  const switches =
    record && parts.connectorOf(document.app.id).followSwitches?.(document, live, record, parts);
  return [
    ...(switches?.changes.length ? [say('connect:stale.switches')] : []),
    ...about(
      'connect:stale.unscoped',
      unscoped.map(([entry]) => entry),
    ),
    ...about('connect:stale.dead', dead),
    ...about('connect:stale.excluded', excluded),
    ...about('connect:stale.missing', [...new Set([...missing.map(([entry]) => entry), ...hidden])]),
    ...(wiring.isInPlace ? [] : [say(hasOldToken ? 'connect:stale.token' : 'connect:stale.address')]),
  ];
}

function standing(
  document: AppDocument,
  record: ConnectionRecord | undefined,
  parts: ConnectParts,
): Pick<AppView, 'state' | 'reasons' | 'ownServers' | 'movedServers'> {
  const { app, text, format } = document;
  const routes = routesOf(document, record, parts);
  const own = readDocument(text, format.name, { app }).servers.filter(
    ({ name, config, project }) =>
      config.enabled && (project !== undefined || !isOwnEntry(document, document.entry(name))),
  );
  const counts = { ownServers: own.length, movedServers: routes.live.length };
  // A demo has no records, and the entries that it finds belong to the Talaria that the user really runs.
  const isForeign = !record && parts.config.current.location.origin === 'samples';
  const hasEntries = movedEntries(record, document).length > 0 || hasBridgeEntry(document);
  const isWired = parts.connectorOf(app.id).hasMainEntry ? hasEntries : record;
  if (isForeign || !isWired) return { ...counts, state: 'apart', reasons: [] };
  const reasons = reasonsToRepair(document, record, routes, parts);
  return { ...counts, state: reasons.length > 0 ? 'stale' : 'connected', reasons };
}

/** Connect makes the file of an app that is not here. That file, while it is all there is, proves nothing. */
async function isOnlyConnects(
  document: AppDocument,
  { created }: ConnectionRecord,
  userHome: string,
): Promise<boolean> {
  const folder = dirname(document.path);
  if (created === undefined || keysOf(document.reading).length > 1) return false;
  if (folder === userHome) return true;
  return (
    basename(created) !== basename(document.path) && (await readdir(folder).catch(() => [])).length === 1
  );
}

async function viewOf(app: App, record: ConnectionRecord | undefined, parts: ConnectParts): Promise<AppView> {
  const path = record?.path ?? pathOf(app, parts.services);
  const view = { id: app.id, name: app.name, path, installed: isInstalled(path, parts.services) };
  try {
    const { document } = await AppFile.read(app, path);
    if (record && (await isOnlyConnects(document, record, parts.services.userHome))) view.installed = false;
    return { ...view, ...standing(document, record, parts), problem: null };
  } catch (error) {
    if (!(error instanceof TalariaError)) throw error;
    const { cause, message, phrase } = error;
    const problem = cause instanceof UnreadableError ? cause.problem : { message, phrase, line: null };
    return {
      ...view,
      state: record ? 'connected' : 'apart',
      reasons: [],
      ownServers: 0,
      movedServers: 0,
      problem,
    };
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
