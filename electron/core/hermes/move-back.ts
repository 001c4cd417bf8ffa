import { same } from '#core/editing/yaml/reading';
import { say } from '#shared/message';
import { freeName } from '#core/apps/import/plan';
import { AppBackups } from '#core/apps/connect/app-backups';
import type { AppDocument } from '#core/apps/connect/app-document';
import type { KeyChange } from '#core/apps/connect/formats/format';
import { openOwnConfig } from './own-config';
import type { ConnectParts } from '#core/apps/connect/parts';
import { NO_MOVE, type MoveBack } from '#core/apps/connect/plans';
import { shownChange } from '#core/apps/connect/shown-change';

/**
 * Hermes's file is about to be the one in use again, so it gets what was added, edited and removed in Talaria's own
 * meanwhile. `hermes` already has its own entries back.
 */
export async function planHermesMoveBack(
  hermes: AppDocument,
  takenOver: string,
  usedByOthers: Set<string>,
  parts: ConnectParts,
): Promise<MoveBack> {
  const texts = await new AppBackups(parts.services.home, 'hermes').read(takenOver);
  const { own, save } = await openOwnConfig(hermes, parts);
  // If Talaria's config is missing or empty, Hermes keeps its servers: the user did not remove them.
  if (!texts || own.text === '') return { ...NO_MOVE, document: hermes, switchesConfig: true };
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
  // A server whose entry the user deleted from Hermes's file would otherwise be in neither.
  const emptied = own.withText(texts.before);
  const elsewhere = [...emptied.entries.values(), ...updated.entries.values()];
  const kept = [...own.entries].filter(
    ([name, value]) => !updated.entries.has(name) && !elsewhere.some((other) => same(other, value)),
  );
  notes.push(...kept.map(([server]) => say('connect:notes.keptUnused', { server, path: own.path })));
  const after = emptied.withChanges(kept.map(([name, value]) => ({ path: [name], value })));
  return {
    document: updated,
    switchesConfig: true,
    files: shownChange(own, after, parts.scrubber),
    notes,
    apply: () => save(after.text),
  };
}
