import { diffArrays } from 'diff';
import { applyChanges } from './apply-operations';
import type { Change } from './operations';
import { isMapReading, keysOf, type Path, readAt, type Reading, same } from './reading';
import { conflictAt } from './rebase';
import { applySplices, type Splice } from './splice';
import { readingOf, requireParses } from './validate';

const LINES = /[^\n]*\n|[^\n]+/g;
/** For two changes on one line, as in a flow map or a one-line JSON file. */
const WORDS = /[\p{L}\p{N}_]+| +|[^]/gu;
/** A diff takes time by the square of its size. Past this, the texts count as overlapping. */
const MOST_DIFFERENCES = 3000;

function splicesBetween(from: string, to: string, unit: RegExp): Splice[] | undefined {
  const changes = diffArrays(from.match(unit) ?? [], to.match(unit) ?? [], {
    maxEditLength: MOST_DIFFERENCES,
  });
  if (!changes) return undefined;
  const splices: Splice[] = [];
  let offset = 0;
  for (const { added, removed, value } of changes) {
    const text = value.join('');
    const start = offset;
    if (!added) offset += text.length;
    if (!added && !removed) continue;
    const open = splices.at(-1)?.end === start ? splices.pop() : undefined;
    splices.push({
      start: open?.start ?? start,
      end: offset,
      text: (open?.text ?? '') + (added ? text : ''),
    });
  }
  return splices;
}

function mergeBy(unit: RegExp, base: string, ours: string, theirs: string): string | undefined {
  const [mine, others] = [ours, theirs].map((side) => splicesBetween(base, side, unit));
  if (!mine || !others) return undefined;
  const fresh = mine.filter(
    (a) => !others.some((b) => a.start === b.start && a.end === b.end && a.text === b.text),
  );
  const overlap = fresh.some((a) => others.some((b) => a.start < b.end && b.start < a.end));
  return overlap ? undefined : applySplices(base, [...others, ...fresh]);
}

/** The first key that both sides changed, or at which `merged` is not what the side that changed it wrote. */
function firstClash(
  path: Path,
  base: Reading,
  ours: Reading,
  theirs: Reading,
  merged?: Reading,
): Path | undefined {
  const agreed = same(base, ours) ? theirs : same(base, theirs) || same(ours, theirs) ? ours : undefined;
  if (agreed !== undefined && (merged === undefined || same(merged, agreed))) return undefined;
  if (Array.isArray(base) && Array.isArray(ours) && Array.isArray(theirs) && Array.isArray(merged)) {
    return agreed === undefined && merged.length === ours.length + theirs.length - base.length
      ? undefined
      : path;
  }
  // Adding or removing a server is one change. Any other map is just the keys in it.
  const isSection = (side: Reading): boolean => isMapReading(side) || (side === null && path.length !== 2);
  if (![base, ours, theirs].every(isSection)) return path;
  for (const key of keysOf(base, ours, theirs, merged ?? null)) {
    const at = (side: Reading): Reading => readAt(side, [key]);
    const clash = firstClash(
      [...path, key],
      at(base),
      at(ours),
      at(theirs),
      merged === undefined ? merged : at(merged),
    );
    if (clash) return clash;
  }
  return undefined;
}

/** The changes that bring what `ours` did into `theirs`, given that no key clashes. */
function keyChanges(path: Path, base: Reading, ours: Reading, theirs: Reading): Change[] {
  if (same(base, ours) || same(ours, theirs)) return [];
  if (path.length > 1 && same(base, theirs)) return [{ kind: 'set', path, value: ours }];
  return keysOf(base, ours).flatMap((key) =>
    keyChanges([...path, key], readAt(base, [key]), readAt(ours, [key]), readAt(theirs, [key])),
  );
}

const commentsIn = (text: string): string[] => text.match(/(?<!\S)#.*/g) ?? [];

/** Whether `merged` has each comment that a side wrote, and none that `ours` removed. */
function keepsComments(base: string, ours: string, theirs: string, merged: string): boolean {
  const sorted = (...texts: string[]): string => texts.flatMap(commentsIn).sort().join('\n');
  return sorted(base, merged) === sorted(ours, theirs);
}

/** The ways to merge two changes as plain text, coarsest first. The caller checks what each one means. */
export function* textMerges(base: string, ours: string, theirs: string): Generator<string> {
  for (const unit of [LINES, WORDS]) {
    const merged = mergeBy(unit, base, ours, theirs);
    if (merged !== undefined) yield merged;
  }
}

/** `theirs` with the change from `base` to `ours` made in it too. Throws a conflict where the two overlap. */
export function mergeTexts(base: string, ours: string, theirs: string): string {
  if (theirs === base) return ours;
  if (ours === base || ours === theirs) return theirs;
  requireParses(theirs);
  const [before, mine, others] = [base, ours, theirs].map(readingOf);
  if (before === undefined || mine === undefined || others === undefined) throw conflictAt([]);

  for (const merged of textMerges(base, ours, theirs)) {
    const reading = readingOf(merged);
    // Text can merge cleanly and still mean something else, such as a line left under the wrong server.
    if (reading !== undefined && !firstClash([], before, mine, others, reading)) return merged;
  }
  const clash = firstClash([], before, mine, others);
  if (clash) throw conflictAt(clash);
  // Different keys may share text: undoing the first `add` must leave `mcp_servers:` for a server added since.
  const changes = keyChanges([], before, mine, others);
  const merged = applyChanges(theirs, [() => changes]);
  if (!keepsComments(base, ours, theirs, merged)) throw conflictAt(changes[0]?.path ?? []);
  return merged;
}
