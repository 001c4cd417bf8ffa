import { PRIVATE_FILE } from '#core/storage/write';
import { isOwnGateway } from '#core/config/own-gateway';
import type { ConnectionChange } from '#shared/connect';
import { TalariaError } from '#shared/errors';
import { say, type Message } from '#shared/message';
import type { App } from '../apps';
import { readDocument } from '../documents';
import { AppBackups } from './app-backups';
import type { AppDocument } from './app-document';
import { AppFile, isInstalled, pathOf } from './app-file';
import { disconnect } from './disconnect';
import { planHermesMove } from './hermes';
import { planMove } from './move';
import { BRIDGE_ENTRY, isOwnEntry, movedEntries } from './own-entries';
import type { ConnectParts, Move } from './parts';
import { ConnectionRecords, type ConnectionRecord } from './records';
import { shownChange } from './shown-change';
import { Wiring } from './wiring';

/** Leaves room for `mcp__talaria__`, the longest prefix that one of these apps puts before a tool's name. */
const NAME_LENGTH = 50;
/** Stands in a preview for a token that is not made yet. */
const UNISSUED = 'talaria_unissued';
const OTHERS_MAY_READ = 0o077;

const NO_MOVE: Move = { servers: [], stayed: [], notes: [], files: [], apply: () => Promise.resolve({}) };

function requireConnectable(document: AppDocument, { config, sources }: ConnectParts): void {
  const { app, path, text, format } = document;
  if (config.current.location.origin === 'samples')
    throw new TalariaError('conflict', say('connect:samples'));
  const entry = document.entry(BRIDGE_ENTRY);
  if (app.id === 'hermes' || entry === null || isOwnEntry(document, entry)) return;
  const { servers } = readDocument(text, format.name, { app });
  if (
    !servers.some(
      (server) => server.name === BRIDGE_ENTRY && isOwnGateway(server.config, sources.gatewayPort()),
    )
  )
    throw new TalariaError('conflict', say('connect:nameTaken', { path }));
}

function notesOn({ document, mode = 0 }: AppFile, wiring: Wiring, parts: ConnectParts): Message[] {
  const { app, path } = document;
  const values = { app: app.name, path, count: wiring.servers.length };
  const replacesToken = wiring.needsToken && !wiring.knownToken && parts.agents.byName(app.id);
  const notes = [
    !isInstalled(path, parts.services) && say('connect:notes.notFound', values),
    wiring.needsToken && say('connect:notes.http', values),
    wiring.needsToken && (mode & OTHERS_MAY_READ) !== 0 && say('connect:notes.private', values),
    replacesToken && say('connect:notes.newToken', { name: app.id }),
    !wiring.needsToken && values.count > 0 && say('connect:notes.bridges', values),
    app.id !== 'hermes' && values.count > 0 && say('connect:notes.listedOnce'),
    say('connect:notes.restart', values),
  ];
  return notes.flatMap((note) => note || []);
}

/** Gives the app its agent, and answers the token for its entries. */
async function admit({ id }: App, wiring: Wiring, { agents }: ConnectParts): Promise<string> {
  const issued = agents.byName(id)
    ? wiring.knownToken
    : await agents.add({ name: id, max_name_length: NAME_LENGTH });
  await agents.setDirect(
    id,
    wiring.servers.map(([, server]) => server),
  );
  return issued ?? (wiring.needsToken ? agents.renew(id) : UNISSUED);
}

/** Brings the app's file to where it leads to Talaria. What is already so is left alone. */
export async function connect(
  app: App,
  options: { move: boolean; dryRun: boolean },
  parts: ConnectParts,
): Promise<ConnectionChange> {
  const { home, clock } = parts.services;
  const records = new ConnectionRecords(home);
  const earlier = records.of(app.id);
  const file = await AppFile.read(app, earlier?.path ?? pathOf(app, parts.services));
  const { document } = file;
  requireConnectable(document, parts);
  await parts.agents.reload();

  const hasAgent = parts.agents.byName(app.id) !== undefined;
  const first = { app: app.id, path: document.path, created: file.missingPart, ownsAgent: false };
  let record: ConnectionRecord = earlier ?? { ...first, steps: [], moved: [], added: [] };
  const plan = app.id === 'hermes' ? planHermesMove : options.move && planMove;
  const move = plan ? await plan(document, record, parts) : NO_MOVE;
  const wiring = new Wiring(
    document,
    [...new Map([...movedEntries(record, document), ...move.servers])],
    parts,
  );
  const planned = wiring.applied(wiring.knownToken ?? UNISSUED);
  const files = [...shownChange(document, planned, parts.scrubber), ...move.files];
  const change: ConnectionChange = {
    files,
    moved: move.servers.map(([name]) => name),
    stayed: move.stayed,
    notes: files.length > 0 ? [...move.notes, ...notesOn(file, wiring, parts)] : [],
    needsHost: wiring.needsToken,
    backup: null,
  };
  if (planned !== document) await file.requireWritable();
  if (options.dryRun) return change;

  // The record comes first, so that Disconnect can undo whatever part of the rest was done.
  const save = (fields: Partial<ConnectionRecord>): Promise<void> =>
    records.set(app.id, (record = { ...record, ...fields }));
  try {
    await save({ ownsAgent: record.ownsAgent || !hasAgent, moved: wiring.servers });
    await save(await move.apply());
    await parts.relocate();
    const { text } = wiring.applied(await admit(app, wiring, parts));
    if (text === document.text) return change;
    const backups = new AppBackups(home, app.id);
    const step = await backups.save(document.path, { before: document.text, after: text }, clock.now());
    await save({
      steps: [...record.steps, step],
      mode: record.mode ?? (wiring.needsToken ? file.mode : undefined),
    });
    await file.replace(text, wiring.needsToken ? PRIVATE_FILE : undefined);
    return { ...change, backup: file.mode === undefined ? null : backups.pathOf(step) };
  } catch (error) {
    if (!earlier) await disconnect(app, { dryRun: false }, parts).catch(() => undefined);
    throw error;
  }
}
