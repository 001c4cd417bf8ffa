import { expect, test } from 'vitest';
import { Breaker } from '#core/calls/breaker';
import { FakeClock } from '../../support/fake-clock';

function setUp(policy = {}) {
  const clock = new FakeClock();
  const moves = [];
  const breaker = new Breaker(
    clock,
    () => ({ threshold: 3, cooldown: 60, count_errors: false, ...policy }),
    (view, moved) => moved && moves.push(view.state),
  );
  const calls = (...outcomes) => {
    for (const outcome of outcomes) {
      const call = {};
      breaker.settle(call, breaker.admits(call) ? outcome : 'refused');
    }
  };
  return { clock, breaker, moves, calls };
}

test('opens after three calls in a row that got no answer', () => {
  const { breaker, calls, clock } = setUp();
  calls('timeout', 'unreachable');
  expect(breaker.view).toMatchObject({ state: 'closed', failures: 2 });
  calls('timeout');
  expect(breaker.view).toMatchObject({ state: 'open', failures: 3, probeAt: clock.now() + 60_000 });
  expect(breaker.admits({})).toBe(false);
});

test("any answer resets the count, a tool's own error included", () => {
  const { breaker, calls } = setUp();
  calls('timeout', 'timeout', 'error', 'timeout', 'timeout', 'ok');
  expect(breaker.view).toMatchObject({ state: 'closed', failures: 0 });
});

test("count_errors counts a tool's own errors", () => {
  const { breaker, calls } = setUp({ count_errors: true });
  calls('error', 'error', 'error');
  expect(breaker.view.state).toBe('open');
});

test('a cancelled or refused call neither counts nor resets', () => {
  const { breaker, calls } = setUp();
  calls('timeout', 'cancelled', 'refused', 'timeout');
  expect(breaker.view).toMatchObject({ state: 'closed', failures: 2 });
});

test('after the cooldown exactly one call probes, and its answer closes the breaker', async () => {
  const { breaker, calls, clock, moves } = setUp();
  calls('timeout', 'timeout', 'timeout');
  await clock.advance(59_999);
  expect(breaker.admits({})).toBe(false);
  await clock.advance(1);
  const probe = {};
  expect([breaker.admits(probe), breaker.admits({}), breaker.admits(probe)]).toEqual([true, false, true]);
  breaker.settle(probe, 'ok');
  expect(moves).toEqual(['open', 'half-open', 'closed']);
});

test('a failed probe starts a new cooldown, and a cancelled one makes way for the next', async () => {
  const { breaker, calls, clock } = setUp();
  calls('timeout', 'timeout', 'timeout');
  await clock.advance(60_000);
  calls('cancelled');
  expect(breaker.view.state).toBe('half-open');
  calls('timeout');
  expect(breaker.view).toMatchObject({ state: 'open', probeAt: clock.now() + 60_000 });
});

test('calls that were running when it opened do not lengthen the cooldown', async () => {
  const { breaker, calls, clock } = setUp();
  const straggler = {};
  breaker.admits(straggler);
  calls('timeout', 'timeout', 'timeout');
  await clock.advance(30_000);
  breaker.settle(straggler, 'timeout');
  await clock.advance(30_000);
  expect(breaker.view.state).toBe('half-open');
});

test('a reset ends the cooldown for good', async () => {
  const { breaker, calls, clock, moves } = setUp();
  calls('timeout', 'timeout', 'timeout');
  breaker.reset();
  await clock.advance(120_000);
  expect(moves).toEqual(['open', 'closed']);
});
