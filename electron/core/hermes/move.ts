import { serversNamed } from '#core/catalog/toolsets';
import { applyChanges } from '#core/editing/yaml/apply-operations';
import { targetOf } from '#core/storage/write';
import type { YamlChange } from '#core/editing/yaml/operations';
import { same } from '#core/editing/yaml/reading';
import { SERVERS_KEY } from '#core/config/layout';
import { YamlSource } from '#core/editing/yaml/source';
import { lineBreakOf, lineStart, nextLine } from '#core/editing/yaml/splice';
import { isOwnGateway } from '#core/config/own-gateway';
import { parseConfig } from '#core/config/parse';
import { TalariaError } from '#shared/errors';
import { say, type Message } from '#shared/message';
import type { Address } from '#shared/remote-access';
import { readDocument } from '#core/apps/import/documents';
import { freeName } from '#core/apps/import/plan';
import { AppBackups } from '#core/apps/connect/app-backups';
import type { AppDocument } from '#core/apps/connect/app-document';
import type { KeyChange } from '#core/apps/connect/formats/format';
import { withAdded } from '#core/apps/connect/fingerprint';
import { openOwnConfig } from './own-config';
import { isOwnEntry, movedEntries } from '#core/apps/connect/own-entries';
import type { ConnectParts } from '#core/apps/connect/parts';
import { NO_MOVE, type Move } from '#core/apps/connect/plans';
import { ConnectionRecords, type ConnectionRecord } from '#core/apps/connect/records';
import { newToHermes } from './entries';
import { shownChange } from '#core/apps/connect/shown-change';

/** `own` with Hermes's whole section as it is written, comments and all, if that says the same as `wanted`. */
function withSectionCopied(own: AppDocument, hermes: AppDocument, wanted: AppDocument): AppDocument {
  const { text } = hermes;
  const slot = own.text === '' && own !== wanted ? new YamlSource(text).slotAt([SERVERS_KEY]) : undefined;
  const section = slot && text.slice(lineStart(text, slot.start), nextLine(text, slot.end - 1));
  const copied = section ? own.ifParses(section.trimEnd() + lineBreakOf(text)) : undefined;
  return copied && same(copied.reading, wanted.reading) ? copied : wanted;
}

/** The servers that Hermes's lists switch off stay off. Its own toolsets, in the same lists, mean nothing here. */
function withToolsetLists(own: AppDocument, hermes: AppDocument): AppDocument {
  const { toolsets } = parseConfig(hermes.text);
  const changes = (['enabled', 'disabled'] as const).flatMap((list): YamlChange[] => {
    const value = [...serversNamed(toolsets[list], [...hermes.entries.keys()])].map((name) => `mcp-${name}`);
    return value.length > 0 ? [{ kind: 'set', path: ['tools', list], value }] : [];
  });
  return changes.length > 0 ? own.withText(applyChanges(own.text, [() => changes])) : own;
}

/** Notes on what becomes of the config in use. Refuses to set it aside while another app's entries lead to its servers. */
function notesOnSwitch(own: AppDocument, wasInUse: boolean, parts: ConnectParts): Message[] {
  const { origin, path, takenFrom } = parts.config.current.location;
  if (origin === 'flag') return [say('connect:notes.flagOutranks', { path: own.path })];
  if (takenFrom) return [];
  const note = say('connect:notes.ownConfig', { path: own.path });
  if (wasInUse || path === own.path) return [note];
  const user = new ConnectionRecords(parts.services.home).all().find(({ moved }) => moved.length > 0);
  if (user) throw new TalariaError('conflict', say('connect:stillNeeded', { app: user.app, path }));
  return [note, say('connect:notes.setAside', { path })];
}

/** What each of Hermes's entries changes in Talaria's own config, and where it leads afterwards. */
function sortOut(
  hermes: AppDocument,
  own: AppDocument,
  wasInUse: boolean,
  endpoints: Address[],
): Pick<Move, 'routes' | 'stayed' | 'notes'> & { changes: KeyChange[] } {
  const plan: ReturnType<typeof sortOut> = { routes: [], stayed: [], notes: [], changes: [] };
  const taken = new Set([...own.entries.keys(), ...hermes.entries.keys()]);
  const { servers } = readDocument(hermes.text, 'yaml', { app: hermes.app });
  const bound = new Set(servers.filter(({ projectBound }) => projectBound).map(({ name }) => name));

  for (const [name, entry] of parseConfig(hermes.text).entries) {
    const [value, other] = [hermes.entry(name), own.entry(name)];
    if ('problem' in entry) {
      plan.stayed.push({ name, reason: say('connect:stays.error', { reason: entry.problem }) });
      continue;
    }
    if (isOwnEntry(hermes, value) || isOwnGateway(entry.written, endpoints)) continue;
    if (bound.has(name)) plan.stayed.push({ name, reason: say('connect:stays.project') });
    // If Talaria has been running such a server for other agents, it goes on doing so.
    if (bound.has(name) && !wasInUse) continue;

    // Of two different servers with one name, the one that agents have been using keeps it.
    const spare = other === null || same(other, value) ? null : freeName(name, taken);
    if (spare && wasInUse) plan.changes.push({ path: [spare], value: other });
    const server = spare && !wasInUse ? spare : name;
    if (spare) plan.notes.push(say('connect:notes.twoOfAName', { name, server: spare }));
    plan.changes.push({ path: [server], value });
    if (!bound.has(name)) plan.routes.push([name, server]);
    if (entry.written.transport !== 'stdio' && entry.written.auth === 'oauth')
      plan.notes.push(say('connect:notes.hermesSignIn', { name: server }));
  }
  return plan;
}

/** Moves Hermes's entries to Talaria's own config, and has Hermes reach each server of that config by name. */
export async function planHermesMove(
  hermes: AppDocument,
  record: ConnectionRecord,
  parts: ConnectParts,
): Promise<Move> {
  const { home, clock } = parts.services;
  const { own, save } = await openOwnConfig(hermes, parts);
  const wasInUse = (await targetOf(parts.config.current.location.path)) === (await targetOf(hermes.path));
  const { routes, stayed, notes, changes } = sortOut(hermes, own, wasInUse, parts.sources.gatewayEndpoints());
  const copied = withSectionCopied(own, hermes, own.withChanges(changes));
  const after = wasInUse ? withToolsetLists(copied, hermes) : copied;
  const wired = [...movedEntries(record, hermes), ...routes];

  async function apply(): Promise<Partial<ConnectionRecord>> {
    await save(after.text);
    const backups = new AppBackups(home, 'hermes');
    const earlier = record.takenOver && (await backups.read(record.takenOver));
    if (!earlier && !wasInUse) {
      const added = [...after.entries.keys()].filter((name) => !own.entries.has(name));
      return withAdded(record, added, parseConfig(after.text));
    }
    if (earlier && after === own) return {};
    const texts = earlier
      ? { ...earlier, after: own.withText(earlier.after).withChanges(changes).text }
      : { before: own.text, after: after.text };
    return { takenOver: await backups.save(own.path, texts, clock.now()) };
  }
  return {
    ...NO_MOVE,
    routes: [...routes, ...newToHermes(parseConfig(after.text), hermes, wired, parts)],
    stayed,
    notes: [...notes, ...notesOnSwitch(own, wasInUse, parts)],
    files: shownChange(own, after, parts.scrubber),
    apply,
  };
}
