import { isScalar, Scalar } from 'yaml';
import type { Reading } from './reading';
import { renderBlockScalar } from './scalars';
import { isBlank, isBlock, isBlockScalar, type Slot } from './slots';
import { deletion, indentAt, insertion, lineStart, nextLine, restOfLine, type Splice } from './splice';
import { renderBeneath, renderInline, type Style } from './style';

// Splices for collections that are laid out by indentation, where a slot owns whole lines.

/** The line after `slot` and after the comments indented beneath it. */
function lineAfter(text: string, slot: Slot): number {
  const depth = indentAt(text, slot.start).length;
  let line = nextLine(text, slot.end);
  while ((/^ *(?=#)/.exec(restOfLine(text, line))?.[0].length ?? 0) > depth) line = nextLine(text, line);
  return line;
}

export function insertInBlock(
  text: string,
  slots: Slot[],
  index: number,
  render: (indent: string) => string,
): Splice[] {
  const first = slots[0]?.start ?? 0;
  const previous = slots[index - 1];
  const at = previous ? lineAfter(text, previous) : lineStart(text, first);
  return [insertion(at, render(indentAt(text, first)))];
}

export function removeFromBlock(text: string, slot: Slot): Splice {
  const end = isBlock(slot.value) ? lineAfter(text, slot) : nextLine(text, slot.end);
  return deletion(lineStart(text, slot.start), end);
}

function replaceBlockScalar(
  text: string,
  style: Style,
  slot: Slot,
  old: Scalar.Parsed,
  value: Reading,
): Splice[] {
  const [start] = old.range;
  const bodyStart = nextLine(text, start);
  const bodyEnd = nextLine(text, slot.end);
  const indent = /^ +(?=\S)/m.exec(text.slice(bodyStart, bodyEnd))?.[0];
  const kept =
    typeof value === 'string' && indent ? renderBlockScalar(value, old.type ?? Scalar.PLAIN) : null;
  const [header, ...lines] = kept ?? [renderInline(value, style, { inFlow: false })];
  return [
    { start, end: start + restOfLine(text, start).search(/\s|$/), text: header },
    {
      start: bodyStart,
      end: bodyEnd,
      text: lines.map((line) => `${indent ?? ''}${line}${style.lineBreak}`).join(''),
    },
  ];
}

/** Takes the value out of `slot`, leaving the comment on the key's line. */
export function clearInBlock(text: string, { value, headEnd, end }: Slot): Splice[] {
  if (!value || isBlank(value)) return [];
  const below = nextLine(text, headEnd);
  if (value.range[0] < below) return [deletion(headEnd, end)];
  return [deletion(lineStart(text, value.range[0]), nextLine(text, end))];
}

export function replaceInBlock(text: string, style: Style, slot: Slot, value: Reading): Splice[] {
  const old = slot.value;
  if (isScalar(old) && isBlockScalar(old)) return replaceBlockScalar(text, style, slot, old, value);
  const beneath = slot.key && renderBeneath(value, style, indentAt(text, slot.start));
  if (beneath) return [...clearInBlock(text, slot), insertion(nextLine(text, slot.end), beneath)];
  const inline = renderInline(value, style, { inFlow: false, quoting: isScalar(old) ? old.type : undefined });
  if (old && !isBlank(old) && !isBlock(old)) return [{ start: old.range[0], end: slot.end, text: inline }];
  return [insertion(slot.headEnd, ` ${inline}`), ...clearInBlock(text, slot)];
}
