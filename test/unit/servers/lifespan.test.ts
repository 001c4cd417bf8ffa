import { expect, test } from 'vitest';
import { Lifespan } from '#core/servers/lifespan';
import { FakeClock } from '../../support/fake-clock';

function live(policy) {
  const clock = new FakeClock();
  const start = clock.elapsed();
  const use = { running: false, watched: false };
  const ends = [];
  const end = (why) => () => ends.push([why, (clock.elapsed() - start) / 1000]);
  const lifespan = new Lifespan({
    clock,
    policy: () => ({ idle_timeout_seconds: null, max_lifetime_seconds: null, ...policy }),
    isRunningCalls: () => use.running,
    isWatched: () => use.watched,
    onIdle: end('idle'),
    onAged: end('aged'),
  });
  return { clock, use, ends, lifespan };
}

test('with neither limit, there is not even a timer', () => {
  expect(live({}).clock.timers.size).toBe(0);
});

test('idleness is counted from the end of the last call', async () => {
  const { clock, ends, lifespan } = live({ idle_timeout_seconds: 60 });
  await clock.advance(50_000);
  lifespan.callEnded();
  await clock.advance(600_000);
  expect(ends).toEqual([['idle', 110]]);
});

test.each(['running', 'watched'])('a server is not idle while it is %s', async (how) => {
  const { clock, use, ends } = live({ idle_timeout_seconds: 60 });
  use[how] = true;
  await clock.advance(600_000);
  expect(ends).toEqual([]);
});

test('an old connection is recycled between calls, never during one', async () => {
  const { clock, use, ends, lifespan } = live({ max_lifetime_seconds: 60 });
  use.running = true;
  await clock.advance(70_000);
  lifespan.callEnded();
  await clock.advance(10_000);
  use.running = false;
  lifespan.callEnded();
  expect(ends).toEqual([['aged', 80]]);
});

test.each([
  [{}, null],
  [{ idle_timeout_seconds: 60, max_lifetime_seconds: 600 }, ['stop', 60]],
  [{ idle_timeout_seconds: 600, max_lifetime_seconds: 60 }, ['restart', 50]],
  [{ lazy: true, max_lifetime_seconds: 60 }, ['stop', 50]],
])('after a call at 10 s, what comes next under %j is %j', async (policy, expected) => {
  const { clock, lifespan } = live(policy);
  await clock.advance(10_000);
  lifespan.callEnded();
  const { next } = lifespan;
  expect(next && [next.event, (next.at - clock.now()) / 1000]).toEqual(expected);
});
