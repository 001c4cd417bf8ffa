import { type CST, isCollection, isMap, isScalar, type ParsedNode, type YAMLMap, type YAMLSeq } from 'yaml';

export type YamlCollection = YAMLMap.Parsed | YAMLSeq.Parsed;

/** Where one pair of a map or one item of a list lies in the text. */
export interface Slot {
  key: ParsedNode | null;
  value: ParsedNode | null;
  start: number;
  /** Past the key, the `:` or `-`, and the value's anchor and tag. */
  headEnd: number;
  /** Past the value, and before any comment or line break. */
  end: number;
  /** The tokens between the key and the value. */
  head: CST.SourceToken[];
}

const HEAD_TOKENS = new Set(['seq-item-ind', 'explicit-key-ind', 'map-value-ind', 'anchor', 'tag']);

export function isBlock(node: ParsedNode | null): node is YamlCollection & { flow?: false } {
  return isCollection(node) && !node.flow;
}

export function isBlockScalar(node: ParsedNode | null): boolean {
  return node?.srcToken?.type === 'block-scalar';
}

/** Whether there is no text for this value, as in `key:`. */
export function isBlank(node: ParsedNode): boolean {
  return node.range[0] === node.range[1];
}

export function isMergeKey(key: ParsedNode | null): boolean {
  return isScalar(key) && key.type === 'PLAIN' && key.source === '<<';
}

function tokensOf({ srcToken }: YamlCollection): CST.CollectionItem[] {
  return srcToken?.items ?? [];
}

export function commasOf(collection: YamlCollection): number[] {
  return tokensOf(collection).flatMap(({ start }) =>
    start.filter(({ type }) => type === 'comma').map(({ offset }) => offset),
  );
}

function endOf(text: string, node: ParsedNode): number {
  const [start, end] = node.range;
  if (isCollection(node) && !node.flow) return slotsOf(text, node).at(-1)?.end ?? end;
  return isBlockScalar(node) ? start + text.slice(start, end).replace(/\r?\n$/, '').length : end;
}

function slotOf(
  text: string,
  lead: CST.SourceToken[],
  key: ParsedNode | null,
  between: CST.SourceToken[],
  value: ParsedNode | null,
): Slot {
  const head = between.filter(({ type }) => HEAD_TOKENS.has(type));
  const start = lead.find(({ type }) => HEAD_TOKENS.has(type))?.offset ?? (key ?? value)?.range[0] ?? 0;
  const last = head.at(-1);
  const headEnd = last ? last.offset + last.source.length : (key?.range[1] ?? start);
  return { key, value, start, headEnd, head, end: value && !isBlank(value) ? endOf(text, value) : headEnd };
}

export function slotOfPair(text: string, { key, value, srcToken }: YAMLMap.Parsed['items'][number]): Slot {
  return slotOf(text, srcToken?.start ?? [], key, srcToken?.sep ?? [], value);
}

export function slotsOf(text: string, collection: YamlCollection): Slot[] {
  if (isMap(collection)) return collection.items.map((pair) => slotOfPair(text, pair));
  // A comment or a trailing comma makes a token with no item.
  const leads = tokensOf(collection)
    .filter(({ start, sep, value }) => value ?? sep ?? start.some(({ type }) => HEAD_TOKENS.has(type)))
    .map(({ start }) => start);
  return collection.items.map((item, index) =>
    slotOf(text, leads[index] ?? [], null, leads[index] ?? [], item),
  );
}
