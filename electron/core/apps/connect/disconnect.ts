import type { ConnectionChange } from '#shared/connect';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { App } from '../apps';
import { AppBackups } from './app-backups';
import type { AppDocument } from './app-document';
import { AppFile, pathOf } from './app-file';
import { BRIDGE_ENTRY, hasBridgeEntry, movedEntries } from './own-entries';
import type { ConnectParts } from './parts';
import { ConnectionRecords, newRecord, serversOf, type ConnectionRecord } from './records';
import { revert } from './revert';
import { shownChange } from './shown-change';

async function reverted(now: AppDocument, steps: string[], backups: AppBackups): Promise<AppDocument> {
  let document = now;
  for (const step of steps.toReversed()) {
    const texts = await backups.read(step);
    if (texts) document = revert(now.withText(texts.before), now.withText(texts.after), document);
  }
  // With no backup to go by, the bridge's entry can still be told from the user's own.
  const isLeft = steps.length === 0 || document === now;
  return isLeft && hasBridgeEntry(document)
    ? document.withChanges([{ path: [BRIDGE_ENTRY], value: null }])
    : document;
}

/** A server that stays for another app's sake goes when that app is disconnected. */
async function bequeath(
  { added }: ConnectionRecord,
  others: ConnectionRecord[],
  records: ConnectionRecords,
): Promise<void> {
  for (const other of others) {
    const inherited = added.filter(([name]) => serversOf(other).includes(name));
    if (inherited.length > 0)
      await records.set(other.app, { ...other, added: [...other.added, ...inherited] });
  }
}

/** Undoes what Connect did for this app, and keeps every change made since. */
export async function disconnect(
  app: App,
  { dryRun }: { dryRun: boolean },
  parts: ConnectParts,
): Promise<ConnectionChange> {
  const { home, clock } = parts.services;
  const records = new ConnectionRecords(home);
  const backups = new AppBackups(home, app.id);
  const stored = records.of(app.id);
  if (!stored && parts.config.current.location.origin === 'samples')
    throw new TalariaError('conflict', say('connect:samples'));
  const record = stored ?? newRecord(app.id, pathOf(app, parts.services));
  const others = records
    .all()
    .filter((other) => other.app !== app.id && parts.connectorOf(other.app).hasMainEntry);
  const file = await AppFile.read(app, record.path);
  const restored = await reverted(file.document, record.steps, backups);

  // An entry whose backup is gone still leads to Talaria, and still needs its server and its agent.
  const stuck = movedEntries(record, restored);
  const needed = new Set([...others.flatMap(serversOf), ...stuck.map(([, server]) => server)]);
  const request = { needed, isComplete: stuck.length === 0 };
  const back = await parts.connectorOf(app.id).planMoveBack(restored, record, request, parts);
  const after = back.document;
  const isChanged = after.text !== file.document.text;
  const change: ConnectionChange = {
    files: [...shownChange(file.document, after, parts.scrubber), ...back.files],
    moved: movedEntries(record, file.document).flatMap(([name]) =>
      stuck.some(([left]) => left === name) ? [] : [name],
    ),
    stayed: stuck.map(([name]) => ({ name, reason: say('connect:stays.noBackup') })),
    notes: [...back.notes, ...(isChanged ? [say('connect:notes.restart', { app: app.name })] : [])],
    sharing: [],
    needsHost: false,
    backup: null,
  };
  if (isChanged) await file.requireWritable();
  if (dryRun) return change;

  if (isChanged) {
    const texts = { before: file.document.text, after: after.text };
    change.backup = backups.pathOf(await backups.save(record.path, texts, clock.now()));
    if (after.text === '' && record.created) await file.remove(record.created);
    else await file.replace(after.text, stuck.length === 0 ? record.mode : undefined);
  }
  if (stuck.length > 0) return change;
  await bequeath(record, others, records);
  if (!back.switchesConfig) await back.apply();
  await records.set(app.id, undefined);
  await parts.relocate();
  if (back.switchesConfig) await back.apply();
  if (parts.agents.byName(app.id))
    await (record.ownsAgent ? parts.agents.remove(app.id) : parts.agents.setDirect(app.id, []));
  await backups.prune();
  return change;
}
