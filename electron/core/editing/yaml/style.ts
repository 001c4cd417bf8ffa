import { isMap, isScalar, isSeq, type ParsedNode, Scalar, type YAMLSeq } from 'yaml';
import { LIMITS } from '#shared/limits';
import { isMapReading, Literal, type Reading, textOf } from './reading';
import { SERVERS_KEY } from '#core/config/layout';
import { renderString } from './scalars';
import { isBlock } from './slots';
import { type YamlSource, UnsplicableError } from './source';
import { indentAt, lineBreakOf } from './splice';

/** The habits of a file, which new text follows. */
export interface Style {
  lineBreak: string;
  /** One level of indentation. */
  step: string;
  /** How far a list's dashes stand in from its key; `null` where lists are written `[a, b]`. */
  listStep: string | null;
  /** The whole file is in braces, so it may have to stay JSON. */
  json: boolean;
}

/** Each collection that is the value of a key, with how far its first item stands in from that key. */
function* nested(text: string, node: ParsedNode | null): Generator<[ParsedNode, string]> {
  if (!isMap(node)) return;
  for (const { key, value } of node.items) {
    if (!value || !(isMap(value) || isSeq(value))) continue;
    const first = isMap(value) ? value.items[0]?.key : value;
    const inner = indentAt(text, (first ?? value).range[0]);
    yield [value, inner.slice(indentAt(text, key.range[0]).length)];
    yield* nested(text, value);
  }
}

export function styleOf(source: YamlSource): Style {
  const { text, root } = source;
  const samples = [...nested(text, source.mapAt([SERVERS_KEY]) ?? null), ...nested(text, root)];
  const list = samples.find(([node]) => isSeq(node) && node.items.length > 0);
  return {
    lineBreak: lineBreakOf(text),
    step: samples.find(([node, step]) => isMap(node) && step)?.[1] ?? '  ',
    listStep: list && isBlock(list[0]) ? list[1] : null,
    json: isMap(root) && root.flow === true,
  };
}

/** The quoting that a list's items share, if they do. */
export function quotingOf(list: YAMLSeq.Parsed): Scalar.Type | undefined {
  const [only, ...others] = new Set(list.items.map((item) => (isScalar(item) ? item.type : undefined)));
  return others.length === 0 ? only : undefined;
}

/** Writing out aliases of aliases could otherwise take all memory. */
function requireWithinLimit(value: Reading): void {
  const pending = [value];
  for (let size = 0, next = pending.pop(); next !== undefined; next = pending.pop()) {
    size += 1 + (textOf(next)?.length ?? 0);
    if (size > LIMITS.configBytes) throw new UnsplicableError();
    if (Array.isArray(next) || isMapReading(next)) for (const item of next.values()) pending.push(item);
  }
}

export interface Placement {
  inFlow: boolean;
  quoting?: Scalar.Type;
  /** Spreads a map over lines, as JSON is usually written, starting from this indentation. */
  spreadFrom?: string;
}

export function renderKey(name: string, style: Style, inFlow: boolean): string {
  return renderString(name, inFlow, style.json ? Scalar.QUOTE_DOUBLE : Scalar.PLAIN);
}

/** `value` as a scalar, or in brackets or braces. */
export function renderInline(
  value: Reading,
  style: Style,
  { inFlow, quoting, spreadFrom }: Placement,
): string {
  if (value === null) return 'null';
  if (value instanceof Literal) return value.source;
  if (typeof value === 'string') {
    return renderString(value, inFlow, quoting ?? (style.json ? Scalar.QUOTE_DOUBLE : Scalar.PLAIN));
  }
  requireWithinLimit(value);
  if (Array.isArray(value)) {
    return `[${value.map((item) => renderInline(item, style, { inFlow: true })).join(', ')}]`;
  }
  const inner = spreadFrom === undefined ? undefined : spreadFrom + style.step;
  const pairs = [...value].map(
    ([name, item]) =>
      `${renderKey(name, style, true)}: ${renderInline(item, style, { inFlow: true, spreadFrom: inner })}`,
  );
  if (inner === undefined || pairs.length === 0) return `{${pairs.join(', ')}}`;
  return `{${pairs.map((pair) => style.lineBreak + inner + pair).join(',')}${style.lineBreak}${spreadFrom ?? ''}}`;
}

/** The lines that go beneath a key at `indent`, or `null` if `value` belongs on the key's own line. */
export function renderBeneath(value: Reading, style: Style, indent: string): string | null {
  requireWithinLimit(value);
  if (isMapReading(value) && value.size > 0) {
    return [...value].map(([name, item]) => renderPair(name, item, style, indent + style.step)).join('');
  }
  if (!Array.isArray(value) || value.length === 0 || style.listStep === null) return null;
  const dash = `${indent}${style.listStep}- `;
  return value.map((item) => dash + renderInline(item, style, { inFlow: false }) + style.lineBreak).join('');
}

/** The whole lines of one pair in a block map. */
export function renderPair(name: string, value: Reading, style: Style, indent: string): string {
  const key = `${indent}${renderKey(name, style, false)}:`;
  const beneath = renderBeneath(value, style, indent);
  if (beneath !== null) return key + style.lineBreak + beneath;
  return `${key} ${renderInline(value, style, { inFlow: false })}${style.lineBreak}`;
}
