import type { Problem } from '#shared/config';
import { TalariaError } from '#shared/errors';
import type { Operation } from '#shared/edits';
import { say } from '#shared/message';
import { parseConfig } from '#core/config/parse';
import { isError } from '#core/config/problems';
import { InvalidEditError } from '../outcomes';
import type { Reading } from './reading';
import { YamlSource, unlessUnsplicable } from './source';

export function requireParses(text: string): void {
  const { parses, problems } = parseConfig(text);
  if (parses) return;
  const problem = problems.find(isError);
  throw new TalariaError(
    'invalid',
    say('editing:doesNotParse', { line: problem?.line ?? 1, reason: problem ?? '' }),
  );
}

/** `undefined` if the text does not parse. */
export function readingOf(text: string): Reading | undefined {
  return parseConfig(text).parses ? unlessUnsplicable(() => new YamlSource(text).reading) : undefined;
}

/** Refuses an error that `after` has and `before` had not, and one in a value that `operations` wrote. */
export function requireNoNewErrors(before: string, after: string, operations: Operation[] = []): void {
  const [old, now] = [parseConfig(before), parseConfig(after)];
  // Mending the syntax uncovers errors that were there all along.
  if (!old.parses && now.parses) return;

  const renamed = (server: string | null): string | null =>
    operations.reduce(
      (name, step) => (step.op === 'rename' && step.server === name ? step.to : name),
      server,
    );
  const identity = (server: string | null, { key, phrase }: Problem): string =>
    JSON.stringify([server, key, phrase.id]);
  const known = new Set(
    old.problems.filter(isError).map((problem) => identity(renamed(problem.server), problem)),
  );
  const isWritten = ({ server, key }: Problem): boolean =>
    operations.some((step) => step.op === 'set' && step.server === server && step.path.join('.') === key);

  const [first, ...others] = now.problems
    .filter(isError)
    .filter((problem) => !now.parses || !known.has(identity(problem.server, problem)) || isWritten(problem));
  if (first) throw new InvalidEditError([first, ...others]);
}
