import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Supervisor } from '#core/servers/supervisor';
import { watchForWake } from '#core/servers/wake-watch';
import { failure, FailureError } from '#shared/failure';
import { FakeClock } from '../../support/fake-clock';

const MINUTE = 60_000;

/** A supervisor over a server whose behaviour the test sets as it goes. */
function supervise({ transport = 'stdio', failsWith = null, asksToWait = 0 } = {}) {
  const clock = new FakeClock();
  const start = clock.elapsed();
  const server = {
    failsWith,
    answers: { ping: true, list: true },
    busy: false,
    attempts: [],
    open: new Set(),
    mostOpen: 0,
  };
  const reply = (answers, signal) =>
    answers ? Promise.resolve() : new Promise((_, reject) => signal.addEventListener('abort', reject));

  async function connect(signal) {
    server.attempts.push((clock.elapsed() - start) / 1000);
    if (server.failsWith)
      throw new FailureError({
        ...failure(server.failsWith),
        ...(asksToWait && { notBefore: clock.now() + asksToWait }),
      });
    let drop;
    const lost = new Promise((resolve) => (drop = resolve));
    // A real process takes a moment to go.
    const released = lost
      .then(() => new Promise((gone) => clock.after(100, gone)))
      .then(() => {
        server.open.delete(drop);
        if (server.isFaulty) throw new Error('a fault in the clean-up');
      });
    signal.addEventListener('abort', () => drop(null));
    server.mostOpen = Math.max(server.mostOpen, server.open.add(drop).size);
    return {
      lost,
      released,
      ping: (patience) => reply(server.answers.ping, patience),
      request: (_method, _params, options) => reply(server.answers.list, options.signal),
    };
  }

  const supervisor = new Supervisor({
    clock,
    connect,
    retries: true,
    config: () => ({ transport, keepalive_interval: 180 }),
    isBusy: () => server.busy,
    onStatus: () => {},
  });
  supervisor.start();
  const crash = () => server.open.forEach((drop) => drop(failure('exited', { code: 1 })));
  return { clock, server, supervisor, crash };
}

test('a fault in closing a connection shows as a failure, and the server can start again', async () => {
  const { clock, server, supervisor, crash } = supervise();
  await clock.advance(0);
  server.isFaulty = true;
  crash();
  await clock.advance(200);
  expect(supervisor.status).toMatchObject({ state: 'failed', failure: { cause: 'unexpected' } });
  supervisor.demand();
  await clock.advance(0);
  expect(supervisor.status.state).toBe('connected');
});

test('a first connection is retried three times, after 1, 2 and 4 s', async () => {
  const { clock, server, supervisor } = supervise({ failsWith: 'exited' });
  await clock.advance(1500);
  expect(supervisor.status).toMatchObject({
    state: 'connecting',
    retry: { number: 2, of: 3, at: clock.now() + 1500 },
  });
  await clock.advance(60 * MINUTE);
  expect(server.attempts).toEqual([0, 1, 3, 7]);
  expect(supervisor.status).toMatchObject({ state: 'failed', failure: { cause: 'exited' }, retryAt: null });
});

test('a lost connection has five retries of its own', async () => {
  const { clock, server, supervisor, crash } = supervise({ failsWith: 'exited' });
  await clock.advance(2000);
  server.failsWith = null;
  await clock.advance(8000);
  server.failsWith = 'exited';
  crash();
  await clock.advance(0);
  expect(supervisor.status.state).toBe('reconnecting');
  await clock.advance(60 * MINUTE);
  expect(server.attempts).toEqual([0, 1, 3, 11, 13, 17, 25, 41]);
  expect(supervisor.status.state).toBe('failed');
});

test.each([
  ['a crash loop ends in failed', 20_000, 'failed'],
  ['a connection that stayed healthy refills the budget', 2 * MINUTE, 'connected'],
])('%s', async (_, crashEveryMs, state) => {
  const { clock, supervisor, crash } = supervise();
  for (let round = 0; round < 8; round++) {
    await clock.advance(crashEveryMs);
    crash();
  }
  await clock.advance(20_000);
  expect(supervisor.status.state).toBe(state);
});

test.each([
  ['command-not-found', 'failed'],
  ['malware', 'blocked'],
  ['unauthorized', 'needs-auth'],
])('%s is not retried, and gives %s', async (failsWith, state) => {
  const { clock, server, supervisor } = supervise({ failsWith, transport: 'http' });
  await clock.advance(60 * MINUTE);
  expect(server.attempts).toEqual([0]);
  expect(supervisor.status.state).toBe(state);
});

test('a failed remote server is tried every five minutes', async () => {
  const { clock, server } = supervise({ failsWith: 'refused', transport: 'http' });
  await clock.advance(11 * MINUTE);
  expect(server.attempts).toEqual([0, 1, 3, 7, 307, 607]);
});

test('a call gives a failed server one attempt, and waking gives it a new budget', async () => {
  const { clock, server, supervisor } = supervise({ failsWith: 'exited' });
  await clock.advance(MINUTE);
  supervisor.demand();
  await clock.advance(MINUTE);
  supervisor.wake();
  await clock.advance(MINUTE);
  expect(server.attempts.slice(4)).toEqual([60, 120, 121, 123, 127]);
});

test('a server that ignores ping but answers requests is alive', async () => {
  const { clock, server } = supervise();
  server.answers.ping = false;
  await clock.advance(60 * MINUTE);
  expect(server.attempts).toEqual([0]);
});

test('a silent server is replaced, but not while it works on a call', async () => {
  const { clock, server, supervisor } = supervise();
  Object.assign(server, { answers: { ping: false, list: false }, busy: true });
  await clock.advance(5 * MINUTE);
  expect(server.attempts).toEqual([0]);
  server.busy = false;
  await clock.advance(90_500);
  expect(supervisor.status).toMatchObject({
    state: 'reconnecting',
    retry: { after: { cause: 'unresponsive' } },
  });
});

test('a connection that died during sleep is found without waiting for the keep-alive', async () => {
  const { clock, server, supervisor } = supervise();
  watchForWake(
    clock,
    () => [],
    () => supervisor.wake(),
  );
  await clock.advance(1000);
  server.answers = { ping: false, list: false };
  clock.suspend(60 * MINUTE);
  await clock.advance(40_000);
  expect(server.attempts).toEqual([0, 36]);
});

test('a new network address wakes, and a lost one does not', async () => {
  const clock = new FakeClock();
  let addresses = ['a', 'b'];
  let wakes = 0;
  watchForWake(
    clock,
    () => addresses,
    () => wakes++,
  );
  addresses = ['a'];
  await clock.advance(MINUTE);
  expect(wakes).toBe(0);
  addresses = ['a', 'b'];
  await clock.advance(MINUTE);
  expect(wakes).toBe(1);
});

test('whatever happens, one connection is open at most, and stopping leaves nothing', async () => {
  const steps = fc.oneof(
    fc.constantFrom('start', 'demand', 'wake', 'disable', 'crash', 'break', 'mend', 'mute'),
    fc.constantFrom(0, 50, 1000, 40_000, 6 * MINUTE),
  );
  const property = fc.asyncProperty(fc.array(steps, { maxLength: 30 }), async (script) => {
    const { clock, server, supervisor, crash } = supervise({ transport: 'http' });
    const actions = {
      crash,
      start: () => supervisor.start(),
      demand: () => supervisor.demand(),
      wake: () => supervisor.wake(),
      disable: () => void supervisor.stop({ state: 'disabled' }),
      break: () => (server.failsWith = 'refused'),
      mend: () => (server.failsWith = null),
      mute: () => (server.answers = { ping: false, list: false }),
    };
    for (const step of script) {
      if (step in actions) actions[step]();
      else {
        await clock.advance(step);
        expect(supervisor.connection !== null).toBe(supervisor.status.state === 'connected');
      }
    }
    await Promise.all([supervisor.stop({ state: 'disabled' }), clock.advance(MINUTE)]);
    expect(server.mostOpen).toBeLessThanOrEqual(1);
    expect([supervisor.status.state, server.open.size, clock.timers.size]).toEqual(['disabled', 0, 0]);
  });
  await fc.assert(property, { seed: 7411, numRuns: 200 });
});

test('no retry, call or wake comes before the time that a server asked for, but a restart does', async () => {
  const { clock, server, supervisor } = supervise({
    transport: 'http',
    failsWith: 'http-error',
    asksToWait: 10 * MINUTE,
  });
  await clock.advance(0);
  expect(supervisor.status.retry.at).toBe(clock.now() + 10 * MINUTE);
  supervisor.wake();
  await clock.advance(31 * MINUTE);
  expect(supervisor.status).toMatchObject({ state: 'failed', retryAt: clock.now() + 9 * MINUTE });
  supervisor.demand();
  supervisor.wake();
  await clock.advance(10 * MINUTE);
  supervisor.start();
  await clock.advance(0);
  expect(server.attempts.map((seconds) => seconds / 60)).toEqual([0, 10, 20, 30, 40, 41]);
});
