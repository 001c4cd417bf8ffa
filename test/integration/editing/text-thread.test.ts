import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { outlineOf, problemsIn } from '#core/config/parse';
import { entryIn, writtenEntryIn } from '#core/editing/entry-view';
import { InvalidEditError } from '#core/editing/outcomes';
import { surveyOf } from '#core/editing/secrets/literal-secrets';
import { replaceSecrets } from '#core/editing/secrets/replace-secrets';
import { TEXT_JOBS } from '#core/editing/text-jobs';
import { mergeTexts } from '#core/editing/yaml/merge';
import { planEdit } from '#core/editing/yaml/plan';
import { requireParses } from '#core/editing/yaml/validate';
import { TextThread } from '#node/host/text-thread';
import { TalariaError } from '#shared/errors';
import { CLI } from '../../support/cli';
import { FakeClock } from '../../support/fake-clock';

const SHORT = 'mcp_servers:\n  a: &a {command: x, env: {PASSWORD: hunter2hunter2}}\n  b: {<<: *a, typo: 1}\n';
const LONG = `${SHORT}${'# A comment, to make it long.\n'.repeat(1000)}`;
const setting = (value) => ({ operations: [{ op: 'set', server: 'b', path: ['timeout'], value }] });

function open(program = 'text-worker.js') {
  const clock = new FakeClock();
  const thread = new TextThread(clock, join(dirname(CLI), program));
  onTestFinished(() => thread.close());
  /** Only the job's name is given, so an answer can only come from the other thread. */
  const inThread = ({ name }, ...input) =>
    thread.aside(
      Object.defineProperty(() => 'ran in place', 'name', { value: name }),
      ...input,
    );
  return { clock, thread, inThread };
}

test('the built thread answers every job as this one would', async () => {
  const { inThread } = open();
  const calls = [
    [outlineOf, LONG],
    [problemsIn, LONG],
    [requireParses, LONG],
    [planEdit, setting(5), LONG, LONG],
    [mergeTexts, LONG, `# Ours\n${LONG}`, `${LONG}# Theirs\n`],
    [entryIn, LONG, 'b'],
    [writtenEntryIn, LONG, 'b'],
    [surveyOf, LONG],
    [replaceSecrets, LONG, [{ server: 'a', key: 'env', value: 'hunter2hunter2', reference: '${A}' }]],
  ];
  expect(calls.map(([job]) => job)).toEqual(TEXT_JOBS);
  const answers = await Promise.all(calls.map((call) => inThread(...call)));
  expect(answers).toEqual(calls.map(([job, ...input]) => job(...input)));
});

test('a refusal keeps its class, its sentence and its problems', async () => {
  const { inThread } = open();
  const invalid = await inThread(planEdit, setting('soon'), LONG, LONG).catch((error) => error);
  expect(invalid).toBeInstanceOf(InvalidEditError);
  expect(invalid.problems).toMatchObject([{ server: 'b', key: 'timeout' }]);
  const missing = await inThread(entryIn, LONG, 'c').catch((error) => error);
  expect(missing).toBeInstanceOf(TalariaError);
  expect(missing).toMatchObject({ code: 'not-found', phrase: { id: 'editing:noSuchServer' } });
});

test('a short text starts no thread, and an idle thread ends', async () => {
  const { clock, thread, inThread } = open();
  expect(await inThread(problemsIn, SHORT)).toBe('ran in place');
  expect(thread.worker).toBeUndefined();
  await inThread(problemsIn, LONG);
  const { worker } = thread;
  await clock.advance(5000);
  await expect.poll(() => worker.threadId).toBe(-1);
  expect(await inThread(problemsIn, LONG)).toEqual(problemsIn(LONG));
});

test('a job is not lost with its thread', async () => {
  const { thread } = open('missing.js');
  const jobs = [thread.aside(outlineOf, LONG), thread.aside(problemsIn, LONG)];
  expect(await Promise.all(jobs)).toEqual([outlineOf(LONG), problemsIn(LONG)]);
});
