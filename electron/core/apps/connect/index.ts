import { withLock } from '#core/storage/lock';
import { agentSchema } from '#shared/agents';
import type { ConnectionChange } from '#shared/connect';
import type { AppId } from '#shared/import';
import { APPS, type App } from '../apps';
import { AppFile } from './app-file';
import { connect } from './connect';
import type { MoveRequest } from './plans';
import { disconnect } from './disconnect';
import type { ConnectParts } from './parts';
import { ConnectionRecords } from './records';
import { Wiring } from './wiring';

export { appViews } from './app-views';

function appOf(id: AppId): App {
  const app = APPS.find((known) => known.id === id);
  if (!app) throw new Error(`The table of apps lacks ${id}.`);
  return app;
}

/** Apps share servers and one file of records, so one changes at a time, in whichever process. */
function alone<Result>(parts: ConnectParts, work: () => Promise<Result>): Promise<Result> {
  const { home, clock } = parts.services;
  return withLock(new ConnectionRecords(home).path, clock, async () => {
    // Another process may have connected an app while this one waited.
    await parts.relocate();
    await parts.agents.reload();
    return work();
  });
}

export function connectApp(
  { app, dryRun, ...request }: MoveRequest & { app: AppId; dryRun: boolean },
  parts: ConnectParts,
): Promise<ConnectionChange> {
  return alone(parts, async () => {
    await parts.config.reload();
    return connect(appOf(app), { request, dryRun }, parts);
  });
}

export function disconnectApp(
  { app, dryRun }: { app: AppId; dryRun: boolean },
  parts: ConnectParts,
): Promise<ConnectionChange> {
  return alone(parts, async () => {
    await parts.config.reload();
    return disconnect(appOf(app), { dryRun }, parts);
  });
}

/** Removes an agent. If it is a connected app's, its rights are noted first, for a later repair to go by. */
export function revokeAgent(name: string, parts: ConnectParts): Promise<void> {
  return alone(parts, async () => {
    const records = new ConnectionRecords(parts.services.home);
    const record = records.all().find(({ app }) => app === name);
    const agent = parts.agents.byName(name);
    if (record && agent) await records.set(record.app, { ...record, revoked: agentSchema.parse(agent) });
    await parts.agents.remove(name);
  });
}

/** Adds and removes an app's entries to match the config. Nobody has asked, so it mends nothing else. */
export function updateEntries(id: AppId, parts: ConnectParts): Promise<void> {
  return alone(parts, async () => {
    const app = appOf(id);
    const record = new ConnectionRecords(parts.services.home).of(app.id);
    if (!record) return;
    const { document } = await AppFile.read(app, record.path);
    if (new Wiring(document, { routes: record.moved }, parts).isInPlace)
      await connect(app, { dryRun: false }, parts);
  });
}
