import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { matches } from '#core/activity/search';
import { Payload } from '#core/base/payload';
import { Database } from '#node/history/database';
import { migrate } from '#node/history/schema';
import { failure } from '#shared/failure';
import { say } from '#shared/message';
import { filesHolding } from '../../support/files-holding';
import { callDetail, NEVER, openHistory } from '../../support/history';

const MINUTE = 60_000;
const DAY = 86_400_000;
const MB = 2 ** 20;
const isGrowing = (events) => events.every(({ id }, index) => index === 0 || id > events[index - 1].id);

describe('keeping events', () => {
  test('every kind reads back as it was, after a restart, from a file that only the user can read', async () => {
    const first = openHistory();
    const tool = { name: '工具', inputSchema: { type: 'object' } };
    const finding = { rule: say('errors:cancelled'), where: 'description', match: 'm' };
    for (const detail of [
      callDetail({ ms: 0.3 }),
      callDetail({ outcome: 'error', error: "it's broken" }),
      { kind: 'state', state: 'failed', failure: failure('protocol', { reason: 'r' }, ['e']) },
      { kind: 'breaker', state: 'open', failures: 3 },
      { kind: 'refresh', reason: 'list-changed', added: [tool], removed: [], changed: [] },
      { kind: 'auth', event: 'signed-in', failure: null },
      { kind: 'sampling', outcome: 'ok', via: 'model', model: 'm', tokens: 9, ms: 4, error: null },
      { kind: 'finding', tool: 't', finding },
      { kind: 'stderr', text: '' },
      { kind: 'protocol', text: '😀' },
    ])
      first.activity.record('__proto__', detail);
    await first.history.close();

    expect(await openHistory(first).list()).toEqual(first.activity.recent.list({ limit: 100 }));
    for (const name of readdirSync(first.home))
      expect(statSync(join(first.home, name)).mode & 0o777).toBe(0o600);
  });

  test('memory holds all unsaved output, and only the last of what is saved', async () => {
    const { activity, list } = openHistory();
    const inMemory = () => activity.recent.list({ limit: Infinity }).map(({ text }) => text);
    const lines = Array.from({ length: 900 }, (_, line) => `line ${line}`);
    for (const line of lines) activity.recordOutput('s', 'stderr', line);
    expect(inMemory()).toEqual(lines);
    expect((await list({ limit: 1000 })).map(({ text }) => text)).toEqual(lines);
    expect(inMemory()).toEqual(lines.slice(-250));
  });

  test('a NUL hides nothing that follows it', async () => {
    const { log, texts } = openHistory();
    log('before\0after');
    expect(await texts({ text: 'after' })).toEqual(['before␀after']);
  });

  test('ids keep growing across restarts, even after a clear', async () => {
    const first = openHistory();
    for (const text of ['a', 'b', 'c']) first.log(text);
    await first.history.clear(false);
    await first.history.close();
    const second = openHistory(first);
    second.log('d');
    expect(await second.list()).toMatchObject([{ id: 4, text: 'd' }]);
  });

  test('two writers on one file lose nothing, and a follower misses nothing', async () => {
    const one = openHistory();
    const other = openHistory(one);
    const seen = [];
    for (let round = 0; round < 20; round++) {
      one.log(`one ${round}`);
      other.log(`other ${round}`);
      await Promise.all([one.page(), other.page()]);
      seen.push(...(await one.list({ after: seen.at(-1)?.id })));
    }
    expect(new Set(seen.map(({ text }) => text)).size).toBe(40);
    expect(isGrowing(seen)).toBe(true);
  });

  test('events wait while another program holds the lock', async () => {
    const { path, log, texts, history } = openHistory();
    await texts();
    const other = new DatabaseSync(path);
    other.exec('BEGIN IMMEDIATE');
    log('patient');
    setTimeout(() => other.exec('COMMIT'), 50);
    await texts();
    expect(other.prepare('SELECT text FROM events').all()).toEqual([{ text: 'patient' }]);
    expect(history.view.problem).toBeNull();
  });

  test('what waits to be written is bounded', async () => {
    const { log, history, home } = openHistory();
    for (let line = 0; line < 1000; line++) log('x'.repeat(16_000));
    await history.close();
    expect(statSync(join(home, 'history.db')).size).toBeLessThan(6 * MB);
  });

  test('a call is recorded although output has filled the buffer', async () => {
    const { activity, log, history, home } = openHistory();
    for (let line = 0; line < 1000; line++) log('x'.repeat(16_000));
    activity.record('s', callDetail());
    await history.close();
    expect(await openHistory({ home }).list({ kinds: ['call'] })).toHaveLength(1);
  });
});

describe('reading', () => {
  test('pages hold exactly the events that match, in either order', async () => {
    const { activity, clock, log, list, page } = openHistory();
    const start = clock.time;
    for (let index = 0; index < 2500; index++) {
      // The clock is set back now and then.
      clock.time = start + index * MINUTE - (index % 400 < 20 ? DAY : 0);
      const server = `s${index % 3}`;
      if (index % 5 === 0)
        log(['100% Done', 'a_b', 'axb \\ 文件', "'; DROP TABLE events"][index % 4], server);
      else
        activity.record(
          server,
          callDetail({ agent: `a${index % 2}`, outcome: index % 7 ? 'ok' : 'timeout' }),
        );
    }
    const all = await list();
    expect(all).toHaveLength(2500);

    const moment = fc.integer({ min: start - DAY, max: start + 2 * DAY });
    const filters = fc.record(
      {
        server: fc.constantFrom('s0', 's1', 'nobody'),
        agent: fc.constantFrom('a0', 'a1'),
        outcome: fc.constantFrom('ok', 'timeout'),
        kinds: fc.subarray(['call', 'stderr', 'state']),
        text: fc.constantFrom(
          '%',
          'a_b',
          'done 100',
          '\\',
          '文件',
          "';",
          'ECHO s1',
          ' ',
          'mcp_s1_echo',
          's2_ec',
          'late',
        ),
        labels: fc.constant([{ word: 'late', tags: ['outcome:timeout', 'kind:stderr'] }]),
        notable: fc.boolean(),
        since: moment,
        until: moment,
      },
      { requiredKeys: [] },
    );
    await fc.assert(
      fc.asyncProperty(filters, fc.constantFrom('oldest', 'newest'), async (filter, order) => {
        const found = [];
        for (let more = true; more;) {
          const cursor = { [order === 'oldest' ? 'after' : 'before']: found.at(-1)?.id };
          const next = await page({ ...filter, ...cursor, order, limit: 300 });
          found.push(...next.events);
          more = next.more;
        }
        if (order === 'newest') found.reverse();
        expect(found.map(({ id }) => id)).toEqual(
          all.filter((event) => matches(event, filter)).map(({ id }) => id),
        );
      }),
      { seed: 7, numRuns: 300 },
    );
    expect(await list({ text: 'a_b' })).toHaveLength(125);
  });

  test('a page of large events ends early, and says that there is more', async () => {
    const { log, page } = openHistory();
    for (let line = 0; line < 200; line++) log('x'.repeat(16_000));
    const { events, more } = await page();
    expect([events.length, more]).toEqual([131, true]);
  });

  test('a chart has each step’s calls, errors and percentiles, for its server alone', async () => {
    const { activity, clock, history } = openHistory();
    const now = (clock.time = Date.UTC(2026, 0, 5, 9, 30, 10));
    for (let ms = 1; ms <= 100; ms++) activity.record('s', callDetail({ ms }));
    activity.record('s', callDetail({ ms: 0, outcome: 'refused' }));
    activity.record('other', callDetail({ ms: 9000 }));
    clock.time = now - 59 * MINUTE;
    activity.record('s', callDetail({ ms: 120_345, outcome: 'timeout' }));
    clock.time = now - 60 * MINUTE;
    activity.record('s', callDetail());
    clock.time = now;

    const { steps, total } = await history.chart('s', 'hour', NEVER);
    expect(steps).toHaveLength(60);
    expect(steps[0]).toMatchObject({ calls: 1, errors: 1, p50: 120_000 });
    expect(steps[1]).toMatchObject({ calls: 0, p50: null });
    expect(steps[59]).toEqual({ start: now - 10_000, calls: 101, errors: 1, p50: 50, p95: 95 });
    expect(total).toEqual({ calls: 102, errors: 2, p50: 51, p95: 96 });
    expect((await history.chart('s', 'day', NEVER)).total.calls).toBe(103);
  });
});

describe('removing events', () => {
  test('events older than 30 days go, and their servers leave the filters', async () => {
    const { clock, log, texts, history } = openHistory();
    const now = clock.time;
    clock.time = now - 30 * DAY - MINUTE;
    log('too old', 'gone');
    clock.time = now - 30 * DAY + MINUTE;
    log('kept');
    clock.time = now;
    await expect.poll(texts).toEqual(['kept']);
    await expect.poll(async () => (await history.summary()).servers).toEqual(['s']);
  });

  test('a jump of the clock erases nothing until it has lasted for a day', async () => {
    const { clock, log, texts, store } = openHistory();
    const prune = () => store.prune({ until: clock.time - 30 * DAY, bytes: Infinity }, NEVER).then(texts);
    log('before');
    await texts();
    clock.time += 365 * DAY;
    log('after');
    await texts();
    expect((await prune()).sort()).toEqual(['after', 'before']);
    clock.time += DAY + 60 * MINUTE;
    expect(await prune()).toEqual(['after']);
  });

  test('past the size limit the oldest go, and the file shrinks', async () => {
    const { activity, list, store, path } = openHistory();
    for (let round = 0; round < 3; round++) {
      for (let call = 0; call < 10_000; call++) activity.record('s', callDetail({ error: 'e'.repeat(200) }));
      await list({ limit: 1 });
    }
    expect(statSync(path).size).toBeGreaterThan(4 * MB);
    await store.prune({ until: 0, bytes: 2 * MB }, NEVER);
    expect(statSync(path).size + statSync(`${path}-wal`).size).toBeLessThan(2 * MB);
    const [[oldest], [newest]] = [await list({ limit: 1 }), await list({ limit: 1, order: 'newest' })];
    expect(oldest.id).toBeLessThan(26_000);
    expect(newest.id).toBe(30_000);
  });

  test('a flood of output makes room at its own expense', async () => {
    const { activity, log, list, store, path } = openHistory();
    activity.record('quiet', callDetail());
    for (let line = 0; line < 10_000; line++) log('x'.repeat(300));
    await list({ limit: 1 });
    await store.prune({ until: 0, bytes: MB }, NEVER);
    expect(statSync(path).size).toBeLessThan(MB);
    expect(await list({ kinds: ['call'] })).toHaveLength(1);
  });

  test.for([
    { kind: 'stderr', text: 'x'.repeat(300) },
    { kind: 'sampling', outcome: 'refused', error: 'x'.repeat(100) },
  ])('a flood of $kind events costs no other server anything', async (detail) => {
    const { activity, list, store, path } = openHistory();
    activity.record('quiet', callDetail());
    activity.record('quiet', detail);
    for (let count = 0; count < 5000; count++) activity.record('noisy', detail);
    await list({ limit: 1 });
    await store.prune({ until: 0, bytes: MB }, NEVER);
    expect(statSync(path).size).toBeLessThan(MB);
    expect(await list({ server: 'quiet' })).toHaveLength(2);
  });

  test('a clear can be undone until it is erased, which leaves no trace in the files', async () => {
    const { log, texts, history, home } = openHistory();
    log('private remark', 'private-server');
    await history.clear(true);
    log('later');
    expect(await texts()).toEqual(['later']);
    history.undoClear();
    expect(await texts()).toEqual(['private remark', 'later']);
    expect(filesHolding(home, ['private'])).not.toEqual([]);

    await history.clear(true);
    await history.close();
    expect(filesHolding(home, ['private'])).toEqual([]);
    expect(() => history.undoClear()).toThrow('already erased');
  });
});

describe('a file that cannot be used', () => {
  test.for([
    ['is no database', (bytes) => bytes.fill('junk')],
    ['is damaged in the middle', (bytes) => bytes.fill(0xff, 40 * 4096, 50 * 4096)],
    ['is cut short', (bytes) => bytes.subarray(0, 30 * 4096)],
  ])('one that %s is set aside, and history goes on', async ([, damage]) => {
    const first = openHistory();
    for (let line = 0; line < 2000; line++) first.log('x'.repeat(200));
    await first.history.close();
    const damaged = damage(readFileSync(first.path));
    const { home, path, log, texts, history } = openHistory();
    writeFileSync(path, damaged);

    await texts();
    log('after');
    expect(await texts()).toEqual(['after']);
    const { path: kept } = history.view.notice.phrase.values;
    expect(readFileSync(kept).equals(damaged)).toBe(true);
    expect(history.view.problem).toBeNull();
    expect(await openHistory({ home }).texts()).toEqual(['after']);
  });

  test('one from a newer Talaria is left as it is, and recent events come from memory', async () => {
    const { path, log, texts, history } = openHistory();
    const newer = new DatabaseSync(path);
    newer.exec('CREATE TABLE future (x); PRAGMA user_version = 99');
    newer.close();
    const before = readFileSync(path);

    log('first');
    log('second');
    expect(await texts({ text: 'sec' })).toEqual(['second']);
    expect(history.view.problem.message).toContain('newer Talaria (format 99)');
    await history.close();
    expect(readFileSync(path).equals(before)).toBe(true);
  });

  test('one that is deleted under a running host is made again', async () => {
    const { home, log, texts } = openHistory();
    log('before');
    await texts();
    for (const name of readdirSync(home)) rmSync(join(home, name));
    log('after');
    await texts();
    expect(await openHistory({ home }).texts()).toEqual(['after']);
  });

  test('a migration runs its missing steps once, all or none', () => {
    const database = new Database(new DatabaseSync(':memory:'));
    const steps = ['CREATE TABLE t (n); INSERT INTO t VALUES (1)', 'UPDATE t SET n = n + 1'];
    const state = () => [database.number('PRAGMA user_version'), database.number('SELECT n FROM t')];
    migrate(database, steps.slice(0, 1));
    expect(() => migrate(database, [...steps, 'NOT SQL'])).toThrow('syntax error');
    expect(state()).toEqual([1, 1]);
    migrate(database, steps);
    migrate(database, steps);
    expect(state()).toEqual([2, 2]);
  });
});

test('a secret that is learnt later is gone from what is read of older events', async () => {
  const { activity, scrubber, list, log } = openHistory({ keepPayloads: true });
  const secret = 'late "learnt" value';
  const said = Payload.of({ said: secret });
  log(`it is ${secret}`);
  activity.record('s', callDetail({ outcome: 'error', error: secret }), {
    params: Payload.of({ arguments: said.value }),
    answer: { result: said },
  });
  activity.record('s', {
    kind: 'state',
    state: 'failed',
    failure: failure('protocol', { reason: secret }, [secret]),
  });
  const read = () => list({ withPayloads: true });
  expect(JSON.stringify(await read()).match(/learnt/g)).toHaveLength(8);
  scrubber.setSecrets('test', [secret]);
  expect(JSON.stringify(await read())).not.toContain('learnt');
  expect((await read())[1].payloads.result).toBe('{"said":"[REDACTED]"}');
});
