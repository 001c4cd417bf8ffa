import { expect, test } from 'vitest';
import { Deadline } from '#core/calls/deadline';
import { sleep } from '#core/base/clock';
import { FakeClock } from '../../support/fake-clock';

function started() {
  const clock = new FakeClock();
  const start = clock.elapsed();
  const expiries = [];
  const deadline = new Deadline(clock, 1000, () => {
    expiries.push(clock.elapsed() - start);
    deadline.stop();
  });
  deadline.start();
  return { clock, deadline, expiries };
}

test('progress restarts the clock', async () => {
  const { clock, deadline, expiries } = started();
  await clock.advance(900);
  deadline.extend();
  await clock.advance(5000);
  expect(expiries).toEqual([1900]);
});

test('progress cannot stretch a call past ten timeouts', async () => {
  const { clock, deadline, expiries } = started();
  for (let step = 0; step < 30; step++) {
    await clock.advance(600);
    deadline.extend();
  }
  expect(expiries).toEqual([10_000]);
});

test('the clock stands still until the last of several questions is answered', async () => {
  const { clock, deadline, expiries } = started();
  await clock.advance(400);
  void deadline.pausedFor(sleep(clock, 5000));
  void deadline.pausedFor(sleep(clock, 20_000));
  await clock.advance(60_000);
  expect(expiries).toEqual([21_000]);
});

test('an answer that comes after the call has ended leaves no timer', async () => {
  const { clock, deadline } = started();
  void deadline.pausedFor(sleep(clock, 500));
  deadline.stop();
  await clock.advance(600);
  expect(clock.timers.size).toBe(0);
});

test('a call waits for a model that takes longer than its timeout, and then has a whole timeout', async () => {
  const { clock, deadline, expiries } = started();
  await clock.advance(400);
  void deadline.stretchedFor(sleep(clock, 5000));
  await clock.advance(60_000);
  expect(expiries).toEqual([6400]);
});

test('a server that samples without end cannot stretch a call past ten timeouts', async () => {
  const { clock, deadline, expiries } = started();
  for (let round = 0; round < 10; round++) {
    void deadline.stretchedFor(sleep(clock, 3000));
    await clock.advance(3000);
  }
  expect(expiries).toEqual([10_000]);
});
