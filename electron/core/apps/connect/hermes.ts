import { join } from 'node:path';
import { serversNamed } from '#core/catalog/toolsets';
import { applyChanges } from '#core/config/edit/apply-operations';
import { ConfigEditor } from '#core/config/edit/config-editor';
import type { Change } from '#core/config/edit/operations';
import { same, SERVERS } from '#core/config/edit/reading';
import { Source } from '#core/config/edit/source';
import { lineBreakOf, lineStart, nextLine } from '#core/config/edit/splice';
import { ownConfigPath } from '#core/config/locate';
import { isOwnGateway } from '#core/config/own-gateway';
import { parseConfig } from '#core/config/parse';
import { say, type Message } from '#shared/message';
import { freeName } from '../plan';
import { AppBackups } from './app-backups';
import { AppDocument } from './app-document';
import type { KeyChange } from './formats/format';
import { isOwnEntry } from './own-entries';
import type { ConfigPlan, ConnectParts, Move } from './parts';
import type { ConnectionRecord } from './records';
import { shownChange } from './shown-change';

async function openOwnConfig(
  hermes: AppDocument,
  { services }: ConnectParts,
): Promise<{ own: AppDocument; save: (text: string) => Promise<unknown> }> {
  const path = ownConfigPath(services.home);
  const editor = new ConfigEditor({
    path,
    backupsFolder: join(services.home, 'backups'),
    clock: services.clock,
  });
  const { text, version } = await editor.read();
  return {
    own: new AppDocument(hermes.app, path, text),
    save: (next) => editor.replaceText({ base: version, text: next }),
  };
}

/** `own` with Hermes's whole section as it is written, comments and all, if that says the same as `wanted`. */
function withSectionCopied(own: AppDocument, hermes: AppDocument, wanted: AppDocument): AppDocument {
  const { text } = hermes;
  const slot = own.text === '' && own !== wanted ? new Source(text).slotAt([SERVERS]) : undefined;
  const section = slot && text.slice(lineStart(text, slot.start), nextLine(text, slot.end - 1));
  const copied = section ? own.ifParses(section.trimEnd() + lineBreakOf(text)) : undefined;
  return copied && same(copied.reading, wanted.reading) ? copied : wanted;
}

/** The servers that Hermes's lists switch off stay off. Its own toolsets, in the same lists, mean nothing here. */
function withToolsetLists(own: AppDocument, hermes: AppDocument): AppDocument {
  const { toolsets } = parseConfig(hermes.text);
  const changes = (['enabled', 'disabled'] as const).flatMap((list): Change[] => {
    const value = [...serversNamed(toolsets[list], [...hermes.entries.keys()])].map((name) => `mcp-${name}`);
    return value.length > 0 ? [{ kind: 'set', path: ['tools', list], value }] : [];
  });
  return changes.length > 0 ? own.withText(applyChanges(own.text, [() => changes])) : own;
}

/** Moves Hermes's entries to Talaria's own config, and has Hermes reach each server of that config by name. */
export async function planHermesMove(
  hermes: AppDocument,
  record: ConnectionRecord,
  parts: ConnectParts,
): Promise<Move> {
  const { own, save } = await openOwnConfig(hermes, parts);
  const { location } = parts.config.current;
  const wasInUse = (await parts.editing()).writer.isHermesFile;
  const taken = new Set([...own.entries.keys(), ...hermes.entries.keys()]);
  const servers = new Map<string, string>();
  const stayed: Move['stayed'] = [];
  const notes: Message[] = [];
  const changes: KeyChange[] = [];

  for (const [name, entry] of parseConfig(hermes.text).entries) {
    const [value, other] = [hermes.entry(name), own.entry(name)];
    if ('problem' in entry)
      stayed.push({ name, reason: say('connect:stays.error', { reason: entry.problem.message }) });
    if (
      'problem' in entry ||
      isOwnEntry(hermes, value) ||
      isOwnGateway(entry.written, parts.sources.gatewayPort())
    )
      continue;
    // Of two different servers with one name, the one that agents have been using keeps it.
    const spare = other === null || same(other, value) ? null : freeName(name, taken);
    if (spare && wasInUse) changes.push({ path: [spare], value: other });
    const server = spare && !wasInUse ? spare : name;
    if (spare) notes.push(say('connect:notes.twoOfAName', { name, server: spare }));
    changes.push({ path: [server], value });
    servers.set(name, server);
  }
  const copied = withSectionCopied(own, hermes, own.withChanges(changes));
  const after = wasInUse ? withToolsetLists(copied, hermes) : copied;
  const reached = new Set([...servers.values(), ...record.moved.map(([, server]) => server)]);
  for (const name of after.entries.keys())
    if (!reached.has(name) && !hermes.entries.has(name)) servers.set(name, name);

  if (location.origin === 'flag') notes.push(say('connect:notes.flagOutranks', { path: own.path }));
  else if (!location.hermesProfile) notes.push(say('connect:notes.ownConfig', { path: own.path }));
  if (location.origin === 'settings' && !wasInUse && location.path !== own.path)
    notes.push(say('connect:notes.chosenSetAside', { path: location.path }));

  async function apply(): Promise<Partial<ConnectionRecord>> {
    const { home, clock } = parts.services;
    await save(after.text);
    if (!wasInUse || record.takenOver) return {};
    const texts = { before: own.text, after: after.text };
    return { takenOver: await new AppBackups(home, 'hermes').save(own.path, texts, clock.now()) };
  }
  return { servers: [...servers], stayed, notes, files: shownChange(own, after, parts.scrubber), apply };
}

/**
 * Hermes's file is about to be the one in use again, so it gets what was added, edited and removed in Talaria's own
 * meanwhile. `hermes` already has its own entries back.
 */
export async function planHermesMoveBack(
  hermes: AppDocument,
  { takenOver }: ConnectionRecord,
  usedByOthers: Set<string>,
  parts: ConnectParts,
): Promise<ConfigPlan & { hermes: AppDocument }> {
  const texts = takenOver && (await new AppBackups(parts.services.home, 'hermes').read(takenOver));
  if (!texts) return { hermes, files: [], notes: [], apply: () => Promise.resolve() };
  const { own, save } = await openOwnConfig(hermes, parts);
  const then = own.withText(texts.after);
  const taken = new Set([...own.entries.keys(), ...hermes.entries.keys()]);
  const changes = [...new Set([...then.entries.keys(), ...own.entries.keys()])].flatMap(
    (name): KeyChange[] => {
      const [old, value, theirs] = [then.entry(name), own.entry(name), hermes.entry(name)];
      const isNeeded = theirs === null && usedByOthers.has(name);
      if (same(old, value) && !isNeeded) return [];
      const isAnother = theirs !== null && !same(theirs, old) && !same(theirs, value);
      if (!isAnother) return [{ path: [name], value }];
      return value === null ? [] : [{ path: [freeName(name, taken)], value }];
    },
  );
  const updated = hermes.withChanges(changes);
  const notes = [say('connect:notes.hermesConfig', { path: hermes.path })];
  if (updated !== hermes) notes.push(say('connect:notes.handedBack'));
  const files = shownChange(own, own.withText(texts.before), parts.scrubber);
  return { hermes: updated, files, notes, apply: () => save(texts.before) };
}
