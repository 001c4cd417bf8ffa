import { diffArrays } from 'diff';
import { applyChanges } from './apply-operations';
import type { YamlChange } from './operations';
import { readAt } from './reading';
import { conflictAt } from './rebase';
import { applySplices, type Splice } from './splice';
import { clashes, keyChanges, withRenames, type Sides } from './three-way';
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

const isSame = (a: Splice, b: Splice): boolean => a.start === b.start && a.end === b.end && a.text === b.text;
const overlap = (a: Splice, b: Splice): boolean => a.start < b.end && b.start < a.end;

function mergeBy(unit: RegExp, base: string, ours: string, theirs: string): string | undefined {
  const [mine, others] = [ours, theirs].map((side) => splicesBetween(base, side, unit));
  if (!mine || !others) return undefined;
  const fresh = mine.filter((a) => !others.some((b) => isSame(a, b)));
  return fresh.some((a) => others.some((b) => overlap(a, b)))
    ? undefined
    : applySplices(base, [...others, ...fresh]);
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

function sidesOf(base: string, ours: string, theirs: string): Sides {
  requireParses(theirs);
  const [before, mine, others] = [base, ours, theirs].map(readingOf);
  if (before === undefined || mine === undefined || others === undefined) throw conflictAt([]);
  return [...withRenames(before, mine, others), others];
}

/** Text can merge cleanly and still mean something else, such as a line left under the wrong server. */
function meansBoth([base, ours, theirs]: Sides, merged: string): boolean {
  const reading = readingOf(merged);
  const [before, others] = withRenames(base, theirs, ours);
  return reading !== undefined && clashes([before, ours, others], reading).length === 0;
}

/** `theirs` with the change from `base` to `ours` made in it too. Throws a conflict where the two overlap. */
export function mergeTexts(base: string, ours: string, theirs: string): string {
  if (theirs === base) return ours;
  if (ours === base || ours === theirs) return theirs;
  const sides = sidesOf(base, ours, theirs);
  for (const merged of textMerges(base, ours, theirs)) if (meansBoth(sides, merged)) return merged;
  const [clash] = clashes(sides);
  if (clash) throw conflictAt(clash);
  // Different keys may share text: undoing the first `add` must leave `mcp_servers:` for a server added since.
  const changes = keyChanges(sides);
  const merged = applyChanges(theirs, [() => changes]);
  if (!keepsComments(base, ours, theirs, merged)) throw conflictAt(changes[0]?.path ?? []);
  return merged;
}

/** A run of replaced lines as one splice for each, so that a clash on one spares its neighbours. */
function lineByLine(base: string, splice: Splice): Splice[] {
  const before = base.slice(splice.start, splice.end).match(LINES) ?? [];
  const after = splice.text.match(LINES) ?? [];
  if (before.length !== after.length) return [splice];
  let end = splice.start;
  return before.map((line, index) => ({ start: end, end: (end += line.length), text: after[index] ?? '' }));
}

/** Both changes, with `winner`'s wherever they clash: on a key, or on a line such as a comment. */
export function settleTexts(base: string, winner: string, loser: string): string {
  const sides = sidesOf(base, winner, loser);
  const yields = clashes(sides).map((path): YamlChange => ({
    kind: 'set',
    path,
    value: readAt(sides[1], path),
  }));
  const yielded = applyChanges(loser, [() => yields]);
  const [won, others] = [winner, yielded].map((side) =>
    splicesBetween(base, side, LINES)?.flatMap((splice) => lineByLine(base, splice)),
  );
  if (won && others) {
    const spared = others.filter((a) => !won.some((b) => overlap(a, b) || isSame(a, b)));
    const merged = applySplices(base, [...won, ...spared]);
    if (meansBoth(sidesOf(base, winner, yielded), merged)) return merged;
  }
  return mergeTexts(base, winner, yielded);
}
