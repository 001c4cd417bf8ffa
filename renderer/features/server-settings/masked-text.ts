import { MASK } from '#shared/secrets';
import { sharedEnds } from '../config/shared-ends';

const DOTS = '••••••••';

export const dotted = (text: string): string => text.replace(MASK, DOTS);

/** `text` after its dotted form was edited to `edited`. A secret whose dots were touched goes as a whole. */
export function applyDottedEdit(text: string, edited: string): string {
  const shown = dotted(text);
  if (shown === text) return edited;
  const { head, tail } = sharedEnds(shown, edited);

  let [before, after, start] = ['', '', 0];
  for (const [piece] of text.matchAll(new RegExp(`${MASK.source}|[^]`, 'g'))) {
    const end = start + dotted(piece).length;
    if (end <= head) before += piece;
    else if (start >= shown.length - tail) after += piece;
    start = end;
  }
  return before + edited.slice(head, edited.length - tail) + after;
}
