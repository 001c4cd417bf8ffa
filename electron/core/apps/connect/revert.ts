import { textMerges } from '#core/config/edit/merge';
import { keysOf, readAt, same } from '#core/config/edit/reading';
import { LIMITS } from '#shared/limits';
import type { AppDocument } from './app-document';
import type { KeyChange } from './formats/format';
import { isOwnEntry } from './own-entries';

/** Puts back each key that Connect changed. An entry that the user has since removed or pointed elsewhere is theirs. */
function inverse(before: AppDocument, after: AppDocument, now: AppDocument): KeyChange[] {
  return [...after.entries].flatMap(([name, written]): KeyChange[] => {
    const old = before.entry(name);
    if (same(old, written) || !isOwnEntry(now, now.entry(name))) return [];
    if (old === null) return [{ path: [name], value: null }];
    return keysOf(old, written)
      .map((key) => ({ path: [name, key], value: readAt(old, [key]) }))
      .filter(({ path, value }) => !same(value, readAt(after.section, path)));
  });
}

/** `now` without the change from `before` to `after`, and with every change made since. */
export function revert(before: AppDocument, after: AppDocument, now: AppDocument): AppDocument {
  if (now.text === after.text) return before;
  const byKey = now.withChanges(inverse(before, after, now));
  if (byKey === now) return now;
  // Merging the texts also brings back the comments and layout of what was replaced, where it means the same.
  const merges = now.text.length > LIMITS.configBytes ? [] : textMerges(after.text, before.text, now.text);
  for (const text of merges) {
    const merged = now.ifParses(text);
    if (merged && same(merged.reading, byKey.reading)) return merged;
  }
  const isLeftEmpty = before.section === null && same(byKey.section, null);
  return isLeftEmpty ? byKey.withChanges([{ path: [], value: null }]) : byKey;
}
