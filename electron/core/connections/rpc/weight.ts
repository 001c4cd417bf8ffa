// What JSON from a server costs to hold. Its length alone does not say: `{}` is two bytes, and over fifty once parsed.
import { getHeapStatistics } from 'node:v8';
import { failure, FailureError } from '#shared/failure';
import { lazy } from '#shared/lazy';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { stringEnd } from '#core/base/spans';
import { tooLarge } from '../failures';

const LEAST_BYTES_PER_VALUE = 32;
/** One such character makes the whole string take two bytes for each. */
const WIDE = /[\u0100-\uffff]/;
/** Shorter texts are harmless whatever they hold, so the usual call is not scanned. */
const HARMLESS_LENGTH = 2 ** 20;
// The text and its value are held together, each at up to two bytes a character, and both may be copied once.
const HEAP_PER_CHARACTER = 8;
const HEAP_PER_VALUE = 256;

const heapBytes = lazy(() => getHeapStatistics().heap_size_limit);

/** About how many values `text` holds. It need not be valid JSON. */
function countValues(text: string): number {
  let values = 1;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = (stringEnd(text, at) || text.length) - 1;
    else if (character === ',' || character === '{' || character === '[') values++;
  }
  return values;
}

/** The size that counts towards a limit on what is kept. */
export const weightOf = (text: string): number =>
  Math.max(text.length * (WIDE.test(text) ? 2 : 1), countValues(text) * LEAST_BYTES_PER_VALUE);

export const tooManyParts = (parts: 'values' | 'lines', limit: number): FailureError =>
  new FailureError({
    ...failure('message-too-large'),
    summary: say(`failures:message-too-large.${parts}`, { limit }),
  });

/** The refusal of a message that this process could not parse and live. */
export function tooHeavyToParse(text: string): FailureError | undefined {
  if (text.length < HARMLESS_LENGTH) return undefined;
  const mostLength = Math.min(LIMITS.messageBytes, heapBytes() / HEAP_PER_CHARACTER);
  if (text.length > mostLength) return tooLarge(mostLength);
  const mostValues = Math.floor(heapBytes() / HEAP_PER_VALUE);
  return countValues(text) > mostValues ? tooManyParts('values', mostValues) : undefined;
}
