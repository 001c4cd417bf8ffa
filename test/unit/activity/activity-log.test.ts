import { expect, test } from 'vitest';
import { ActivityLog } from '#core/activity/activity-log';
import { CallTally } from '#core/activity/call-stats';
import { Scrubber } from '#core/secrets/scrubber';
import { failure } from '#shared/failure';
import { FakeClock } from '../../support/fake-clock';

function setUp() {
  const clock = new FakeClock();
  const scrubber = new Scrubber();
  scrubber.setSecrets('test', ['planted-value']);
  const log = new ActivityLog(clock, scrubber);
  return { clock, log, list: (query = {}) => log.recent.list({ limit: 20_000, ...query }) };
}

test('no kind of event keeps a secret', () => {
  const { log, list } = setUp();
  const tool = { name: 't', description: 'uses planted-value', inputSchema: {} };
  log.recordOutput('s', 'stderr', 'got planted-value');
  log.record('s', {
    kind: 'call',
    tool: 't',
    agent: 'a',
    ms: 1,
    outcome: 'error',
    error: 'bad planted-value',
  });
  log.record('s', {
    kind: 'state',
    state: 'failed',
    failure: failure('protocol', { reason: 'planted-value' }, ['planted-value']),
  });
  log.record('s', {
    kind: 'refresh',
    reason: 'list-changed',
    added: [tool],
    removed: [tool],
    changed: [{ before: tool, after: tool }],
  });
  expect(list()).toHaveLength(4);
  expect(JSON.stringify(list())).not.toContain('planted-value');
});

test('no name in an event keeps a secret, or is of any length', () => {
  const { log, list } = setUp();
  const call = { kind: 'call', ms: 1, outcome: 'ok', error: null };
  const finding = { rule: {}, where: 'inputSchema.properties.planted-value', match: 'm' };
  log.record('s', { ...call, tool: 'sk-lookup', agent: 'a' });
  log.record('s', { ...call, tool: 'get_planted-value', agent: 'planted-value' });
  log.record('s', { ...call, outcome: 'cancelled', tool: `ghp_abc ${'x'.repeat(100_000)}`, agent: 'a' });
  log.record('s', { kind: 'finding', tool: 'planted-value', finding });
  expect(list()[0].tool).toBe('sk-lookup');
  expect(JSON.stringify(list())).not.toMatch(/planted-value|ghp_abc|x{300}/);
});

test('large refreshes are kept in memory by their size, not their number', () => {
  const { log, list } = setUp();
  const added = [{ name: 't', description: 'word '.repeat(60_000), inputSchema: {} }];
  for (let count = 0; count < 10; count++)
    log.record('s', { kind: 'refresh', reason: 'list-changed', added, removed: [], changed: [] });
  expect(list().map(({ id }) => id)).toEqual([8, 9, 10]);
});

test('a flood is cut short and counted, for that server alone', async () => {
  const { clock, log, list } = setUp();
  for (let line = 0; line < 50_000; line++) log.recordOutput('noisy', 'stderr', 'x');
  log.recordOutput('quiet', 'stderr', 'hello');
  await clock.advance(1000);
  expect(list({ server: 'noisy', kinds: ['stderr'] })).toHaveLength(1000);
  expect(list({ server: 'noisy' }).at(-1).text).toContain('49000 more lines');
  expect(list({ server: 'quiet' })).toMatchObject([{ text: 'hello' }]);
});

test('only the newest megabyte of stderr is kept, and it pushes out no other event', () => {
  const { log, list } = setUp();
  log.record('s', { kind: 'state', state: 'connected', failure: null });
  for (let line = 0; line < 200; line++) log.recordOutput('s', 'stderr', `${line} `.padEnd(16_000, 'x'));
  const [state, ...lines] = list();
  expect(state.kind).toBe('state');
  expect(lines).toHaveLength(64);
  expect(lines.at(-1).text).toMatch(/^199 /);
});

test('percentiles leave out calls that never reached the server', () => {
  const tally = new CallTally();
  for (let ms = 100; ms >= 1; ms--) tally.add('ok', ms);
  for (let refusal = 0; refusal < 50; refusal++) tally.add('refused', 0);
  expect(tally.view).toMatchObject({ calls: 150, errors: 50, p50: 50, p95: 95 });
});
