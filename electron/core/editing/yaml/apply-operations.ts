import type { Operation } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { isMap, isSeq, type ParsedNode } from 'yaml';
import { YamlDraft } from './draft';
import { type YamlChange, changesFor } from './operations';
import { isMapReading, keysOf, nameOf, type Path, readAt, type Reading, replacedAt, same } from './reading';
import { SERVERS_KEY } from '#core/config/layout';
import { isBlockScalar } from './slots';
import { YamlSource, unlessUnsplicable } from './source';
import { lineBreakOf } from './splice';
import { renderPair, type Style, styleOf } from './style';
import { requireParses } from './validate';

const BOM = '\ufeff';

/** Where to write: the outermost key on the way to `path` that holds nothing yet, or `path` itself. */
function firstGap(root: Reading, path: Path): Path {
  for (let depth = 0; depth < path.length; depth++) {
    const outer = path.slice(0, depth);
    const reading = readAt(root, outer);
    // `mcp_servers: {}` and `mcp_servers: []` are placeholders rather than a wish for brackets.
    if (depth === 1 && (same(reading, []) || (isMapReading(reading) && reading.size === 0))) return outer;
    if (reading !== null && !isMapReading(reading)) {
      throw new TalariaError('invalid', say('editing:notAMap', { key: nameOf(outer) }));
    }
    if (depth > 0 && reading === null) return outer;
  }
  return path;
}

/** What to remove: the key, or the section around it when only that key is written there. */
function withEmptiedSection(source: YamlSource, path: Path): Path {
  const section = path.slice(0, -1);
  const slot = section.length > 2 && source.slotAt(path) ? source.slotAt(section) : undefined;
  const owner = source.mapAt(section.slice(0, -1));
  if (!slot || !owner || source.mapAt(section)?.items.length !== 1) return path;
  const keepsSomething = /[#&]/.test(source.text.slice(slot.start, source.text.indexOf('\n', slot.end)));
  return keepsSomething || source.inherited(owner).has(section.at(-1) ?? '') ? path : section;
}

function carryOut(draft: YamlDraft, change: YamlChange, intended: Reading): void {
  const { source } = draft;
  if (change.kind === 'rename') draft.rename(change.path, change.to);
  else if (change.kind === 'append') draft.append(change.path, change.pairs);
  else if (change.value === null) draft.unset(withEmptiedSection(source, change.path));
  else {
    const gap = firstGap(source.reading, change.path);
    draft.set(gap, readAt(intended, gap));
  }
}

function intendedReading(root: Reading, change: YamlChange): Reading {
  if (change.kind === 'set') return replacedAt(root, change.path, change.value);
  if (change.kind === 'append')
    return change.pairs.reduce((last, [key, value]) => replacedAt(last, [...change.path, key], value), root);
  return replacedAt(replacedAt(root, change.path, null), [SERVERS_KEY, change.to], readAt(root, change.path));
}

function applyChange(source: YamlSource, style: Style, change: YamlChange): YamlSource {
  const intended = intendedReading(source.reading, change);
  const attempt = (movesAnchors: boolean): YamlSource | undefined =>
    unlessUnsplicable(() => {
      const start = source.root
        ? source
        : new YamlSource(source.text + renderPair(SERVERS_KEY, new Map(), style, ''));
      const draft = new YamlDraft(start, style, movesAnchors);
      carryOut(draft, change, intended);
      // The last guard: the whole file, Hermes's part included, must read as intended.
      return same(draft.source.reading, intended) ? draft.source : undefined;
    });
  // Anchors stay where they are unless the edit would reach the entries that use them.
  const result = attempt(false) ?? attempt(true);
  if (!result) throw new TalariaError('failed', say('editing:unsafe', { key: nameOf(change.path) }));
  return result;
}

function endsInBlockScalar(node: ParsedNode | null | undefined): boolean {
  if (isMap(node)) return endsInBlockScalar(node.items.at(-1)?.value);
  return isSeq(node) ? endsInBlockScalar(node.items.at(-1)) : isBlockScalar(node ?? null);
}

/** Each change costs a parse of the file, so an import's servers are written together once the first is in. */
function together(root: Reading, additions: Operation[]): YamlChange[] {
  const written = keysOf(readAt(root, [SERVERS_KEY]));
  const single: YamlChange[] = [];
  const pairs: [string, Reading][] = [];
  let reading = root;
  for (const addition of additions) {
    for (const change of changesFor(reading, addition)) {
      reading = intendedReading(reading, change);
      if (single.length === 0 || written.includes(addition.server)) single.push(change);
      else pairs.push([addition.server, readAt(reading, change.path)]);
    }
  }
  return pairs.length > 0 ? [...single, { kind: 'append', path: [SERVERS_KEY], pairs }] : single;
}

/** `text` with the operations applied in order. Bytes that they do not concern stay as they are. */
export function applyOperations(text: string, operations: Operation[]): string {
  const steps = operations.every(({ op }) => op === 'add')
    ? [(root: Reading) => together(root, operations)]
    : operations.map((operation) => (root: Reading) => changesFor(root, operation));
  return applyChanges(text, steps);
}

/** Each step is given what the file reads as after the steps before it. */
export function applyChanges(text: string, steps: ((root: Reading) => YamlChange[])[]): string {
  requireParses(text);
  // The splices count on a first column at offset 0 and on a break after every line.
  const bom = text.startsWith(BOM) ? BOM : '';
  const body = text.slice(bom.length);
  const addedBreak = body === '' || body.endsWith('\n') ? '' : lineBreakOf(body);

  const original = unlessUnsplicable(() => new YamlSource(body + addedBreak));
  if (!original) throw new TalariaError('failed', say('editing:unsafe', { key: SERVERS_KEY }));
  const style = styleOf(original);
  let source = original;
  for (const step of steps) {
    for (const change of step(source.reading)) source = applyChange(source, style, change);
  }
  // The break after a block scalar is part of its value.
  const breakMatters = endsInBlockScalar(source.root) && !endsInBlockScalar(original.root);
  return bom + (addedBreak && !breakMatters ? source.text.replace(/\r?\n$/, '') : source.text);
}
