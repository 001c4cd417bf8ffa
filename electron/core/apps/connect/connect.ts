import { existsSync } from 'node:fs';
import { isOwnGateway } from '#core/config/own-gateway';
import { PRIVATE_FILE } from '#core/storage/write';
import type { ConnectionChange } from '#shared/connect';
import { TalariaError } from '#shared/errors';
import { say, type Message } from '#shared/message';
import type { App } from '../apps';
import { readDocument } from '../import/documents';
import { admit, agentOf } from './app-agent';
import { AppBackups } from './app-backups';
import type { AppDocument } from './app-document';
import { AppFile, isInstalled, pathOf } from './app-file';
import { disconnect } from './disconnect';
import { BRIDGE_ENTRY, isOwnEntry } from './own-entries';
import type { ConnectParts } from './parts';
import { NO_MOVE, type MoveRequest } from './plans';
import { ConnectionRecords, newRecord, type ConnectionRecord } from './records';
import { routesOf } from './routes';
import { shownChange } from './shown-change';
import { Wiring } from './wiring';

/** Stands in a preview for a token that is not made yet. */
const UNISSUED = 'talaria_unissued';
const OTHERS_MAY_READ = 0o077;

function requireConnectable(document: AppDocument, { config, sources, connectorOf }: ConnectParts): void {
  const { app, path, text, format } = document;
  if (config.current.location.origin === 'samples')
    throw new TalariaError('conflict', say('connect:samples'));
  const entry = document.entry(BRIDGE_ENTRY);
  if (!connectorOf(app.id).hasMainEntry || entry === null || isOwnEntry(document, entry)) return;
  const { servers } = readDocument(text, format.name, { app });
  if (
    !servers.some(
      (server) => server.name === BRIDGE_ENTRY && isOwnGateway(server.config, sources.gatewayEndpoints()),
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
    wiring.hasBridges && say('connect:notes.bridges', values),
    parts.connectorOf(app.id).hasMainEntry && values.count > 0 && say('connect:notes.listedOnce'),
    say('connect:notes.restart', values),
  ];
  return notes.flatMap((note) => note || []);
}

/** Brings the app's file to where it leads to Talaria. What is already so is left alone. */
export async function connect(
  app: App,
  { request, dryRun }: { request?: MoveRequest; dryRun: boolean },
  parts: ConnectParts,
): Promise<ConnectionChange> {
  const { home, clock } = parts.services;
  const records = new ConnectionRecords(home);
  const earlier = records.of(app.id);
  const usualPath = pathOf(app, parts.services);
  const file = await AppFile.read(app, earlier?.path ?? usualPath);
  const { document } = file;
  requireConnectable(document, parts);

  const hasAgent = parts.agents.byName(app.id) !== undefined;
  let record = earlier ?? { ...newRecord(app.id, document.path), created: file.missingPart };
  const move = request ? await parts.connectorOf(app.id).planMove(document, record, request, parts) : NO_MOVE;
  const { agent, readmission } = agentOf(app.id, parts);
  const { live, missing, dead, excluded } = routesOf(document, earlier, parts);
  const routes = new Map([...live, ...missing, ...move.routes]);
  const twins = [...record.twins.filter(([entry]) => routes.has(entry)), ...move.twins];
  const layout = { routes: [...routes], removed: [...dead, ...excluded], sides: move.sides };
  const wiring = new Wiring(document, layout, parts);
  // Worked out again once the move is made, which may change the config in use.
  const wired = (token: string): { after: AppDocument; off: string[] } => {
    const switches = parts.connectorOf(app.id).followSwitches?.(document, wiring.routes, record, parts);
    return { after: wiring.applied(token).withChanges(switches?.changes ?? []), off: switches?.off ?? [] };
  };
  const planned = wired(wiring.knownToken ?? UNISSUED).after;
  const files = [...shownChange(document, planned, parts.scrubber), ...move.files];
  const notes = [
    ...(readmission ? [readmission] : []),
    ...excluded.map((name) => say('connect:notes.excluded', { name, agent: app.id })),
    ...dead.map((name) => say('connect:notes.dead', { name })),
    ...(files.length > 0 ? [...move.notes, ...notesOn(file, wiring, parts)] : []),
  ];
  if (usualPath !== document.path && existsSync(usualPath))
    notes.push(say('connect:notes.otherFile', { app: app.name, path: document.path, other: usualPath }));
  const change: ConnectionChange = {
    files,
    moved: move.routes.map(([entry]) => entry),
    stayed: move.stayed,
    sharing: move.sharing,
    notes,
    needsHost: wiring.needsToken,
    backup: null,
  };
  if (planned !== document) await file.requireWritable();
  if (dryRun) return change;

  // The record comes first, so that Disconnect can undo whatever part of the rest was done.
  const save = (fields: Partial<ConnectionRecord>): Promise<void> =>
    records.set(app.id, (record = { ...record, ...fields }));
  try {
    await save({ ownsAgent: record.ownsAgent || !hasAgent, moved: wiring.routes, twins });
    await save(await move.apply());
    await parts.relocate();
    const token = (await admit(agent, wiring.routes, twins, parts)) ?? wiring.knownToken;
    const { after, off } = wired(token ?? (wiring.needsToken ? await parts.agents.renew(app.id) : UNISSUED));
    const { text } = after;
    await save({ revoked: undefined, off });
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
    // An entry that was to lead to another server still leads to the one it did.
    else await save({ moved: [...new Map([...record.moved, ...earlier.moved])] }).catch(() => undefined);
    throw error;
  }
}
