import { isMap, isSeq } from 'yaml';
import { type Slot, slotsOf } from './slots';
import type { YamlSource } from './source';
import { deletion, type Splice } from './splice';
import { renderInline, type Style } from './style';

/** `slot` and every slot inside its value. */
export function slotsWithin(text: string, slot: Slot): Slot[] {
  const { value } = slot;
  const inner = isMap(value) || isSeq(value) ? slotsOf(text, value) : [];
  return [slot, ...inner.flatMap((child) => slotsWithin(text, child))];
}

/**
 * Frees the value of `slot` for editing, by moving its anchor to the first alias that uses it, with a copy of
 * the value. The other aliases stay as they are. No splices if nothing uses the value.
 */
export function handOverAnchor(source: YamlSource, style: Style, { value, head }: Slot): Splice[] {
  const anchor = head.find(({ type }) => type === 'anchor');
  const heir = value && source.aliases.get(value)?.[0];
  if (!anchor || !heir) return [];
  const space = source.text[anchor.offset - 1] === ' ' ? 1 : 0;
  const copy = renderInline(source.read(value), style, { inFlow: true });
  return [
    deletion(anchor.offset - space, anchor.offset + anchor.source.length),
    { start: heir.range[0], end: heir.range[1], text: `${anchor.source} ${copy}` },
  ];
}
