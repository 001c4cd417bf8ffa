import { isScalar, Scalar } from 'yaml';
import type { Reading } from './reading';
import { type YamlCollection, commasOf, isBlank, type Slot, slotsOf } from './slots';
import {
  deletion,
  indentAt,
  insertion,
  lineStart,
  nextLine,
  restOfLine,
  type Splice,
  startsLine,
} from './splice';
import { renderInline, type Style } from './style';

// Splices for collections in brackets or braces, where commas part the slots.

const COMMA_AND_COMMENT = /^\s*(,)?\s*(#.*)?$/;

/** Where a new value starts spreading over lines: only in JSON, beside a slot that has its own line. */
export function spreadBeside(text: string, style: Style, slot: Slot | undefined): string | undefined {
  return style.json && slot && startsLine(text, slot.start) ? indentAt(text, slot.start) : undefined;
}

export function insertInFlow(
  text: string,
  style: Style,
  collection: YamlCollection,
  index: number,
  items: string[],
): Splice[] {
  const slots = slotsOf(text, collection);
  const next = slots[index];
  const neighbour = next ?? slots.at(-1);
  if (!neighbour) return [insertion(collection.range[0] + 1, items.join(', '))];

  const ownLine = startsLine(text, neighbour.start);
  const indent = indentAt(text, neighbour.start);
  const separator = ownLine ? `,${style.lineBreak}${indent}` : ', ';
  const added = items.join(separator);
  if (next) return [insertion(next.start, added + separator)];

  if (!ownLine || !COMMA_AND_COMMENT.test(restOfLine(text, neighbour.end))) {
    return [insertion(neighbour.end, separator + added)];
  }
  // A comment stays on the line of the item that it is about.
  const trailingComma = commasOf(collection).find((comma) => comma >= neighbour.end);
  return trailingComma === undefined
    ? [
        insertion(neighbour.end, ','),
        insertion(nextLine(text, neighbour.end), indent + added + style.lineBreak),
      ]
    : [insertion(nextLine(text, trailingComma), `${indent}${added},${style.lineBreak}`)];
}

/** Removes what lies from `start` to `end`, one slot or a run of them, and one comma. */
export function removeFromFlow(
  text: string,
  collection: YamlCollection,
  start: number,
  end: number,
): Splice[] {
  const commas = commasOf(collection);
  const comma = commas.find((offset) => offset >= end) ?? commas.findLast((offset) => offset < start);
  let cut = deletion(start, end);
  if (startsLine(text, start) && COMMA_AND_COMMENT.test(restOfLine(text, end))) {
    cut = deletion(lineStart(text, start), nextLine(text, end));
  } else if (comma !== undefined && comma >= end) {
    cut.end += /^ *, *(?=[^\s#])|^ *,/.exec(restOfLine(text, end))?.[0].length ?? 0;
  } else if (comma !== undefined && text.slice(comma + 1, start).trim() === '') {
    cut.start = comma;
  }
  if (comma === undefined || (comma >= cut.start && comma < cut.end)) return [cut];
  return [cut, deletion(comma, comma + 1)];
}

export function replaceInFlow(text: string, style: Style, slot: Slot, value: Reading): Splice[] {
  const old = slot.value;
  const quoted = isScalar(old) && old.type !== Scalar.PLAIN;
  const inline = renderInline(value, style, {
    inFlow: true,
    quoting: quoted ? old.type : undefined,
    spreadFrom: spreadBeside(text, style, slot),
  });
  if (old && !isBlank(old)) return [{ start: old.range[0], end: slot.end, text: inline }];
  // `{name}` is a key with no value.
  return [insertion(slot.headEnd, `${slot.head.length === 0 ? ':' : ''} ${inline}`)];
}
