import { isDeepStrictEqual } from 'node:util';
import { readPlainEntry } from '#core/config/entry';
import { writtenIn } from '#core/config/loaded-config';
import { entryIn } from '#core/editing/entry-view';
import { entrySchema, type Operation } from '#shared/edits';
import type { JsonObject } from '#shared/json';
import { say } from '#shared/message';
import { HERMES } from '../import/dialects';
import { readDocument } from '../import/documents';
import { translate } from '../import/translate';
import { mayUse } from './app-agent';
import { AppBackups } from './app-backups';
import type { AppDocument } from './app-document';
import { appSideOf, NO_APP_SIDE, type AppSide } from './app-side';
import { APPS_OWN_TIMEOUT, SCOPE_KEYS } from './destinations';
import { fingerprint } from './fingerprint';
import type { MoveDraft } from './move-draft';
import { isOwnEntry } from './own-entries';
import { ConnectionRecords, serversOf, type EntryRoute } from './records';
import { routesOf } from './routes';

/** Release 1 dropped what the app works out for a server. The copy from before the move still has it. */
async function originalSide(name: string, document: AppDocument, draft: MoveDraft): Promise<AppSide> {
  const { app, format } = document;
  const backups = new AppBackups(draft.parts.services.home, app.id);
  for (const step of draft.record.steps.toReversed()) {
    const before = document.ifParses((await backups.read(step))?.before ?? '');
    const entry = before?.entry(name);
    if (!before || !entry || isOwnEntry(before, entry)) continue;
    const { servers } = readDocument(before.text, format.name, { app });
    const config = servers.find((server) => server.name === name)?.config;
    if (config?.transport === 'stdio') return appSideOf(app, entry, config);
  }
  return NO_APP_SIDE;
}

/** Whether the server is this app's alone: its move added it, and no other agent is offered it. */
function isOwnServer(server: string, { record, parts }: MoveDraft): boolean {
  const others = new ConnectionRecords(parts.services.home).all().filter(({ app }) => app !== record.app);
  return (
    record.added.some(([name]) => name === server) &&
    !others.some((other) => serversOf(other).includes(server)) &&
    !parts.agents.all.some((agent) => agent.name !== record.app && mayUse(agent, server, parts))
  );
}

function changeInPlace(server: string, keys: JsonObject, draft: MoveDraft): void {
  const changes = Object.entries(entrySchema.parse(keys));
  draft.operations.push(
    ...changes.map(([key, value]): Operation => ({ op: 'set', server, path: [key], value })),
  );
  const hash = fingerprint(draft.loaded, server);
  if (draft.record.added.some((pair) => isDeepStrictEqual(pair, [server, hash]))) draft.owned.push(server);
}

/** Returns the name of a server with just this entry. Another app's repair may have added it. */
function secondEntry([name, first]: EntryRoute, entry: JsonObject, draft: MoveDraft): string | undefined {
  const { config } = readPlainEntry(first, entry);
  const servers = [...draft.loaded.entries.keys()];
  const known = servers.find((other) => isDeepStrictEqual(writtenIn(draft.loaded, other), config));
  const server = known ?? draft.freeName(first);
  if (![first, server].every((either) => draft.isSwitchedOn(name, either))) return undefined;
  if (known === undefined) draft.add(server, entry);
  return server;
}

/**
 * Gives a scope to each local server that release 1 moved. The entry keeps all that the user has set since, its
 * guards above all. One that anybody else uses stays as it is, and the app gets a copy.
 */
export async function repairMoves(document: AppDocument, draft: MoveDraft): Promise<void> {
  const { unscoped } = routesOf(document, draft.record, draft.parts);
  if (unscoped.length === 0) return;
  const { text } = await draft.parts.editing.writer.editor.read();
  for (const route of unscoped) {
    const [name, first] = route;
    const scope = draft.chosen(name) ?? 'session';
    draft.offer({ name, scope }, ['session', 'project', 'machine']);
    if (scope === 'machine') {
      draft.route(route, {});
      continue;
    }
    const written = translate({ name: first, source: entryIn(text, first), dialect: HERMES }).servers[0]
      ?.entry;
    const waitsForApp = scope === 'session' && written?.timeout === undefined;
    const keys = { ...SCOPE_KEYS[scope], ...(waitsForApp && { timeout: APPS_OWN_TIMEOUT }) };
    const side = scope === 'session' ? await originalSide(name, document, draft) : NO_APP_SIDE;
    if (isOwnServer(first, draft)) {
      changeInPlace(first, keys, draft);
      draft.route(route, { side });
      continue;
    }
    const server = secondEntry(route, { ...written, ...keys, listed: false }, draft);
    if (server === undefined) continue;
    draft.route([name, server], { side, twins: [first] });
    draft.notes.push(say('connect:notes.second', { twin: first, server, app: document.app.name }));
  }
}
