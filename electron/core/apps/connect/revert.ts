import { textMerges } from '#core/editing/yaml/merge';
import { keysOf, readAt, same } from '#core/editing/yaml/reading';
import { LIMITS } from '#shared/limits';
import type { AppDocument } from './app-document';
import type { KeyChange } from './formats/format';
import { isOwnEntry } from './own-entries';

/** Puts back each key that Connect changed. An entry that the user has since removed or pointed elsewhere is theirs. */
function inverse(before: AppDocument, after: AppDocument, now: AppDocument): KeyChange[] {
  return keysOf(before.section, after.section).flatMap((name): KeyChange[] => {
    const [old, written] = [before.entry(name), after.entry(name)];
    if (written === null) return now.entry(name) === null ? [{ path: [name], value: old }] : [];
    if (same(old, written) || !isOwnEntry(now, now.entry(name))) return [];
    if (old === null) return [{ path: [name], value: null }];
    return keysOf(old, written)
      .map((key) => ({ path: [name, key], value: readAt(old, [key]) }))
      .filter(({ path, value }) => !same(value, readAt(after.section, path)));
  });
}

/** Unlike an edit by key, merging texts brings back the comments and layout of what was replaced. */
function mergedAs(
  wanted: AppDocument,
  before: AppDocument,
  after: AppDocument,
  now: AppDocument,
): AppDocument | undefined {
  if (now.text.length > LIMITS.configBytes) return undefined;
  for (const text of textMerges(after.text, before.text, now.text)) {
    const merged = now.ifParses(text);
    if (merged && same(merged.reading, wanted.reading)) return merged;
  }
  return undefined;
}

/** `now` without the change from `before` to `after`, and with every change made since. */
export function revert(before: AppDocument, after: AppDocument, now: AppDocument): AppDocument {
  if (now.text === after.text) return before;
  const changes = inverse(before, after, now);
  const byKey = now.withChanges(changes);
  if (byKey === now) return now;
  // A server added since often stands right beside the added entry, where a merge would see an overlap.
  const removals = changes.filter(({ path, value }) => path.length === 1 && value === null);
  const merged =
    mergedAs(byKey, before, after, now) ??
    mergedAs(byKey, before, after.withChanges(removals), now.withChanges(removals)) ??
    byKey;
  const isLeftEmpty = before.section === null && same(merged.section, null);
  return isLeftEmpty ? merged.withChanges([{ path: [], value: null }]) : merged;
}
