import { expect, test, vi } from 'vitest';
import { Payload } from '#core/base/payload';
import { ListWatch } from '#core/servers/list-watch';
import { FakeClock } from '../../support/fake-clock';

test.each([
  [2, 3, ['new']],
  [Infinity, 4, []],
])('a changed list that fails %d times is read %d times', async (failures, reads, names) => {
  const clock = new FakeClock();
  const listing = {};
  const request = vi.fn(async () =>
    request.mock.calls.length <= failures
      ? { error: Payload.of({ code: -32603, message: 'busy' }) }
      : { result: Payload.of({ tools: [{ name: 'new', inputSchema: { type: 'object' } }] }) },
  );
  const connection = { request, era: 'legacy', view: {}, capabilities: { tools: {} } };
  const watch = new ListWatch({
    clock,
    onListed: (lists) => Object.assign(listing, lists),
    timeoutSeconds: () => 60,
    log: () => {},
  });
  watch.connected(
    { connection, offering: { tools: [] }, notes: [], ttls: {}, unread: [] },
    new AbortController().signal,
  );
  watch.notified('notifications/tools/list_changed');
  await clock.advance(600_000);
  expect(request).toHaveBeenCalledTimes(reads);
  expect(listing.offering.tools.map(({ name }) => name)).toEqual(names);
});

test('a list that is read late has its refusal noted, beside the notes on the others', async () => {
  const clock = new FakeClock();
  const listing = {};
  const request = async () => ({ error: Payload.of({ code: -32603, message: 'busy' }) });
  const connection = { request, era: 'legacy', view: {}, capabilities: { prompts: {} } };
  const notes = [{ list: 'tools', message: 'A tool is skipped' }];
  const watch = new ListWatch({
    clock,
    onListed: (lists) => Object.assign(listing, lists),
    timeoutSeconds: () => 60,
    log: () => {},
  });
  watch.connected(
    { connection, offering: {}, notes, ttls: {}, unread: ['prompts'] },
    new AbortController().signal,
  );
  watch.notified('notifications/prompts/list_changed');
  await clock.advance(1000);
  expect(listing.notes.map(({ message }) => message)).toEqual([
    'A tool is skipped',
    'prompts/list could not be read: busy',
  ]);
});
