import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { toolsetSwitch } from '#core/catalog/toolsets';
import type { LoadedConfig } from '#core/config/loaded-config';
import type { ParsedConfig } from '#core/config/parse';
import { orNoKeychain } from '#core/editing/outcomes';
import type { ServerConfig } from '#shared/config';
import type { FileChange } from '#shared/connect';
import { entrySchema, type Operation } from '#shared/edits';
import type { ImportItem } from '#shared/import';
import { say, type Message } from '#shared/message';
import { planImport } from '../import/plan';
import type { AppDocument } from './app-document';
import { sortOut } from './obstacles';
import type { ConnectParts } from './parts';
import type { Move, MoveBack, MoveBackRequest } from './connector';
import type { ConnectionRecord, Route } from './records';

function writtenIn({ entries }: LoadedConfig | ParsedConfig, name: string): ServerConfig | null {
  const entry = entries.get(name);
  return entry && 'written' in entry ? entry.written : null;
}

function fingerprint(config: LoadedConfig | ParsedConfig, name: string): string {
  return createHash('sha256')
    .update(JSON.stringify(writtenIn(config, name)))
    .digest('hex');
}

/** Notes these servers as they now stand in `config`, so that a later edit of one can be told. */
export function withAdded(
  { added }: ConnectionRecord,
  servers: string[],
  config: LoadedConfig | ParsedConfig,
): Pick<ConnectionRecord, 'added'> {
  return {
    added: [...new Map([...added, ...servers.map((name) => [name, fingerprint(config, name)] as const)])],
  };
}

async function previewOf({ editing, config }: ConnectParts, operations: Operation[]): Promise<FileChange[]> {
  if (operations.length === 0) return [];
  const excerpt = await (await editing()).forms.preview({ operations, secrets: [] });
  return [{ path: config.current.location.path, ...excerpt }];
}

/** `known` is the entry that the config already has for the same server. */
function notesOn({ name, outcome, config }: ImportItem, known: ServerConfig | null, app: string): Message[] {
  if (known) {
    const filterOf = ({ tools }: ServerConfig): unknown => [tools.include, tools.exclude];
    const isFiltered = known.tools.include !== null || Boolean(known.tools.exclude?.length);
    return isFiltered && !isDeepStrictEqual(filterOf(known), filterOf(config))
      ? [say('connect:notes.filtered', { server: name, app })]
      : [];
  }
  const maySignIn = config.transport !== 'stdio' && Object.keys(config.headers).length === 0;
  return [
    ...(outcome.kind === 'renamed'
      ? [say('connect:notes.renamed', { name: outcome.from, server: name })]
      : []),
    ...(maySignIn ? [say('connect:notes.signIn', { name, app })] : []),
  ];
}

/** Hands an app's servers to the config in use. One that is there already, under whatever name, is used as it is. */
export async function planMove(
  document: AppDocument,
  record: ConnectionRecord,
  parts: ConnectParts,
): Promise<Move> {
  const { app, path } = document;
  const loaded = parts.config.current;
  const { movable, stayed } = await sortOut(document, parts);
  const { items, additions } = planImport(
    [{ app: app.id, path, servers: movable, problems: [] }],
    loaded.entries,
    parts.sources.gatewayPort(),
  );
  const isOn = toolsetSwitch(loaded.toolsets, [...loaded.entries.keys(), ...additions.keys()]);
  const routes: Route[] = [];
  const notes: Message[] = [];
  for (const item of items) {
    const { name: server } = item;
    const entry = item.origins[0]?.name ?? server;
    const known = writtenIn(loaded, server);
    const isDisabled = known?.enabled === false;
    if (isDisabled || !isOn(server)) {
      const reason = say(isDisabled ? 'connect:stays.offHere' : 'connect:stays.toolsetOff', { server });
      stayed.push({ name: entry, reason });
      additions.delete(server);
    } else {
      routes.push([entry, server]);
      notes.push(...notesOn(item, known, app.name));
    }
  }

  const operations = [...additions].map(([server, { entry }]): Operation => ({
    op: 'add',
    server,
    entry: entrySchema.parse(entry),
  }));
  const { forms, writer } = await parts.editing();
  if (items.some(({ name, secrets }) => additions.has(name) && secrets.length > 0))
    notes.push(say(writer.isSharedFile ? 'connect:notes.secretsToFile' : 'connect:notes.secretsToKeychain'));
  if (operations.length > 0 && writer.isSharedFile) notes.push(say('connect:notes.hermesStartsToo'));

  async function apply(): Promise<Partial<ConnectionRecord>> {
    if (operations.length === 0) return {};
    const { kind } = await orNoKeychain(forms.submit({ operations, secrets: [] }));
    if (kind === 'no-keychain') await forms.submit({ operations, secrets: [], place: 'env-file' });
    return withAdded(record, [...additions.keys()], parts.config.current);
  }
  return { routes, stayed, notes, files: await previewOf(parts, operations), apply };
}

/**
 * Takes out of the config what a move put there, unless it was edited since, another app has come to use it, or
 * `restored`, the app's file, has no entry for it any more.
 */
export async function planMoveBack(
  restored: AppDocument,
  { added, moved }: ConnectionRecord,
  { needed }: MoveBackRequest,
  parts: ConnectParts,
): Promise<MoveBack> {
  const loaded = parts.config.current;
  const returned = new Set(
    moved.filter(([entry]) => restored.entries.has(entry)).map(([, server]) => server),
  );
  const operations: Operation[] = [];
  const notes: Message[] = [];
  for (const [server, hash] of added.filter(([name]) => loaded.entries.has(name))) {
    if (needed.has(server)) notes.push(say('connect:notes.keptShared', { server }));
    else if (fingerprint(loaded, server) !== hash) notes.push(say('connect:notes.keptEdited', { server }));
    else if (!returned.has(server)) notes.push(say('connect:notes.keptOnly', { server }));
    else operations.push({ op: 'remove', server });
  }
  async function apply(): Promise<void> {
    if (operations.length > 0) await (await parts.editing()).writer.apply({ operations });
  }
  return {
    document: restored,
    switchesConfig: false,
    notes,
    files: await previewOf(parts, operations),
    apply,
  };
}
