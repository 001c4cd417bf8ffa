import type { Edit, TextEdit } from '#shared/edits';
import { applyOperations } from './apply-operations';
import { mergeTexts, settleTexts } from './merge';
import { conflictAt, rebase } from './rebase';
import { lineBreakOf } from './splice';
import { readingOf, requireNoNewErrors, requireParses } from './validate';

/** `current` with an edit that was made against `base`. Throws if the two conflict, or the edit adds an error. */
export function planEdit(edit: Edit | TextEdit, base: string, current: string): string {
  if ('text' in edit) {
    // An editor in a page hands back LF whatever it was given.
    const typed = edit.text.replace(/^\ufeff/, '');
    const text = typed.includes('\r') ? typed : typed.replaceAll('\n', lineBreakOf(base));
    requireNoNewErrors(base, text);
    const [winner, loser] = edit.winner === 'file' ? [current, text] : [text, current];
    const merged = (edit.winner ? settleTexts : mergeTexts)(base, winner, loser);
    if (merged !== text) requireNoNewErrors(current, merged);
    return merged;
  }
  let { operations } = edit;
  if (base !== current) {
    requireParses(current);
    const [then, now] = [readingOf(base), readingOf(current)];
    if (then === undefined || now === undefined) throw conflictAt([]);
    operations = rebase(then, now, operations);
  }
  const text = applyOperations(current, operations);
  requireNoNewErrors(current, text, operations);
  return text;
}
