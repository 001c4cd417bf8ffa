import { expect, test } from 'vitest';
import { approvalRule, Approvals } from '#core/call-path/approvals';
import { Call } from '#core/calls/call';
import { Pins } from '#core/catalog/listing/pins';
import { Payload } from '#core/base/payload';
import { Scrubber } from '#core/secrets/scrubber';
import { FakeClock } from '../../support/fake-clock';

const serverWith = (policy) => ({
  name: 's',
  policy: { trust: 'full', tools: { ask: null }, ...policy },
  listing: { pins: new Pins(), changed() {}, asPinned: (tool) => tool },
});
const tool = (name, annotations) => ({ server: 's', utility: null, definition: { name, annotations } });

test.each([
  [{}, tool('drop'), null],
  [{ tools: { ask: ['dr*'] } }, tool('drop', { readOnlyHint: true }), 'tools.ask'],
  [{ tools: { ask: ['dr*'] } }, tool('read'), null],
  [{ trust: 'untrusted' }, tool('drop', { readOnlyHint: 'yes' }), 'trust'],
  [{ trust: 'untrusted' }, tool('read', { readOnlyHint: true }), null],
])('under %j, %j asks because of %s', (policy, asked, rule) => {
  expect(approvalRule(serverWith(policy), asked)).toBe(rule);
});

function setUp() {
  const clock = new FakeClock();
  const scrubber = new Scrubber();
  scrubber.setSecrets('config', ['long-enough']);
  const approvals = new Approvals(clock, scrubber, true);
  const server = serverWith({ trust: 'untrusted' });
  const request = (name, signal = new AbortController().signal) =>
    approvals
      .request(
        server,
        tool(name),
        new Call(clock, { session: { name: 'agent', project: null } }, name, 1, { signal }),
        Payload.of({ arguments: { password: 'long-enough', key: 'prod/customers.csv' } }),
        'trust',
      )
      .then(
        () => 'allowed',
        (error) => error.message,
      );
  return { clock, approvals, server, request };
}

test('a call that nobody answers is denied after 300 s, whatever its timeout', async () => {
  const { clock, approvals, request } = setUp();
  const outcome = request('drop');
  await clock.advance(299_000);
  expect(approvals.view.calls).toMatchObject([
    { agent: 'agent', arguments: '{"password":"[REDACTED]","key":"prod/customers.csv"}' },
  ]);
  await clock.advance(1000);
  expect(await outcome).toContain('within 300 s');
  expect(approvals.view.waiting).toBe(0);
});

test('"always" also lets through the waiting calls of that tool, and of no other', async () => {
  const { approvals, server, request } = setUp();
  const outcomes = ['drop', 'drop'].map((name) => request(name));
  void request('wipe');
  approvals.decide(approvals.view.calls[0].id, 'always');
  expect(await Promise.all(outcomes)).toEqual(['allowed', 'allowed']);
  expect(approvals.view.calls).toMatchObject([{ tool: 'wipe' }]);
  expect(approvalRule(server, tool('drop'))).toBeNull();
});

test('a caller that leaves takes its question along', async () => {
  const { approvals, clock, request } = setUp();
  const leave = new AbortController();
  const outcome = request('drop', leave.signal);
  leave.abort();
  expect([await outcome, approvals.view.waiting, clock.timers.size]).toEqual(['Cancelled.', 0, 0]);
});
