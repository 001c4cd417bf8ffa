import { createHash } from 'node:crypto';
import { toolsetSwitch } from '#core/catalog/toolsets';
import { readAt } from '#core/config/edit/reading';
import { expandEntry } from '#core/config/load';
import type { LoadedConfig } from '#core/config/loaded-config';
import { isOwnGateway } from '#core/config/own-gateway';
import { orNoKeychain } from '#core/editing/outcomes';
import type { FileChange } from '#shared/connect';
import { entrySchema, type Operation } from '#shared/edits';
import { say, type Message } from '#shared/message';
import { readDocument } from '../documents';
import type { FoundServer } from '../found';
import { planImport } from '../plan';
import type { AppDocument } from './app-document';
import { BRIDGE_ENTRY, isOwnEntry } from './own-entries';
import type { ConfigPlan, ConnectParts, Move } from './parts';
import type { ConnectionRecord } from './records';

/** Settings by which an app gives a server what it needs, and that Talaria has no match for. */
const APP_ONLY_KEYS = ['envFile', 'headersHelper', 'authProviderType'];

function fingerprint({ entries }: LoadedConfig, name: string): string {
  const entry = entries.get(name);
  const written = entry && 'written' in entry ? entry.written : null;
  return createHash('sha256').update(JSON.stringify(written)).digest('hex');
}

async function previewOf({ editing, config }: ConnectParts, operations: Operation[]): Promise<FileChange[]> {
  if (operations.length === 0) return [];
  const excerpt = await (await editing()).forms.preview({ operations, secrets: [] });
  return [{ path: config.current.location.path, ...excerpt }];
}

/** Why the server would not work under Talaria as it does under its app, if it would not. */
async function obstacle(
  server: FoundServer,
  document: AppDocument,
  parts: ConnectParts,
): Promise<Message | null> {
  if (server.projectBound) return say('connect:stays.project');
  if (!server.config.enabled) return say('connect:stays.disabled');
  const key = APP_ONLY_KEYS.find((known) => readAt(document.entry(server.name), [known]) !== null);
  if (key) return say('connect:stays.key', { key });
  const { entry } = await expandEntry(
    server.name,
    server.entry,
    parts.config.current.location,
    parts.sources,
  );
  if ('problem' in entry) return say('connect:stays.error', { reason: entry.problem.message });
  const [name] = entry.unset;
  return name === undefined ? null : say('connect:stays.variable', { name });
}

async function sortOut(
  document: AppDocument,
  parts: ConnectParts,
): Promise<Pick<Move, 'stayed'> & { movable: FoundServer[] }> {
  const { servers, problems } = readDocument(document.text, document.format.name, { app: document.app });
  const stayed: Move['stayed'] = [];
  const movable: FoundServer[] = [];
  for (const server of servers) {
    const { name, config, projectBound } = server;
    const isTalaria = name === BRIDGE_ENTRY || isOwnGateway(config, parts.sources.gatewayPort());
    if (!projectBound && (isTalaria || isOwnEntry(document, document.entry(name)))) continue;
    const reason = document.entries.has(name)
      ? await obstacle(server, document, parts)
      : say('connect:stays.project');
    if (reason) stayed.push({ name, reason });
    else movable.push(server);
  }
  for (const name of document.entries.keys()) {
    const problem = problems.findLast(({ server }) => server === name);
    if (problem && !servers.some((server) => server.name === name)) stayed.push({ name, reason: problem });
  }
  return { movable, stayed };
}

/** Hands an app's servers to the config in use. One that is there already, under whatever name, is used as it is. */
export async function planMove(
  document: AppDocument,
  record: ConnectionRecord,
  parts: ConnectParts,
): Promise<Move> {
  const { app, path } = document;
  const { entries, toolsets } = await parts.config.reload();
  const { movable, stayed } = await sortOut(document, parts);
  const { items, additions } = planImport(
    [{ app: app.id, path, servers: movable, problems: [] }],
    entries,
    parts.sources.gatewayPort(),
  );
  const isOn = toolsetSwitch(toolsets, [...entries.keys(), ...additions.keys()]);
  const servers: Move['servers'] = [];
  const notes: Message[] = [];
  for (const { name, outcome, origins, config } of items) {
    const entry = origins[0]?.name ?? name;
    const known = entries.get(name);
    const isDisabled = known && 'written' in known && !known.written.enabled;
    if (isDisabled || !isOn(name)) {
      const reason = say(isDisabled ? 'connect:stays.offHere' : 'connect:stays.toolsetOff', { server: name });
      stayed.push({ name: entry, reason });
      additions.delete(name);
      continue;
    }
    servers.push([entry, name]);
    if (outcome.kind === 'renamed') notes.push(say('connect:notes.renamed', { name: entry, server: name }));
    if (
      outcome.kind !== 'present' &&
      config.transport !== 'stdio' &&
      Object.keys(config.headers).length === 0
    )
      notes.push(say('connect:notes.signIn', { name, app: app.name }));
  }

  const operations = [...additions].map(([server, { entry }]): Operation => ({
    op: 'add',
    server,
    entry: entrySchema.parse(entry),
  }));
  const { forms, writer } = await parts.editing();
  if (items.some(({ secrets }) => secrets.length > 0))
    notes.push(say(writer.isHermesFile ? 'connect:notes.secretsToFile' : 'connect:notes.secretsToKeychain'));
  if (operations.length > 0 && writer.isHermesFile) notes.push(say('connect:notes.hermesStartsToo'));

  async function apply(): Promise<Partial<ConnectionRecord>> {
    if (operations.length === 0) return {};
    const { kind } = await orNoKeychain(forms.submit({ operations, secrets: [] }));
    if (kind === 'no-keychain') await forms.submit({ operations, secrets: [], place: 'env-file' });
    const added = operations.map(({ server }): [string, string] => [
      server,
      fingerprint(parts.config.current, server),
    ]);
    return { added: [...new Map([...record.added, ...added])] };
  }
  return { servers, stayed, notes, files: await previewOf(parts, operations), apply };
}

/** Takes out of the config what a move put there, unless it was edited since or another app has come to use it. */
export async function planMoveBack(
  record: ConnectionRecord,
  usedByOthers: Set<string>,
  parts: ConnectParts,
): Promise<ConfigPlan> {
  const loaded = await parts.config.reload();
  const operations: Operation[] = [];
  const notes: Message[] = [];
  for (const [server, hash] of record.added.filter(([name]) => loaded.entries.has(name))) {
    if (usedByOthers.has(server)) notes.push(say('connect:notes.keptShared', { server }));
    else if (fingerprint(loaded, server) !== hash) notes.push(say('connect:notes.keptEdited', { server }));
    else operations.push({ op: 'remove', server });
  }
  async function apply(): Promise<void> {
    if (operations.length > 0) await (await parts.editing()).writer.apply({ operations });
  }
  return { notes, files: await previewOf(parts, operations), apply };
}
