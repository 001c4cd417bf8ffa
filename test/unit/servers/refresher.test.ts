import { expect, test } from 'vitest';
import { sleep } from '#core/base/clock';
import { Refresher } from '#core/servers/refresher';
import { FakeClock } from '../../support/fake-clock';

function setUp() {
  const clock = new FakeClock();
  const log = [];
  const refetch = async (lists) => {
    log.push(`start ${lists}`);
    await sleep(clock, 200);
    log.push('end');
  };
  return { clock, log, refresher: new Refresher(clock, refetch, new AbortController().signal) };
}

test('a burst is one refetch, and a change during it is one more afterwards', async () => {
  const { clock, log, refresher } = setUp();
  for (const list of ['tools', 'tools', 'prompts', 'tools']) refresher.markStale(list);
  await clock.advance(100);
  refresher.markStale('tools');
  refresher.markStale('tools');
  await clock.advance(10_000);
  expect(log).toEqual(['start tools,prompts', 'end', 'start tools', 'end']);
});

test('a server that announces changes without end is read less and less often', async () => {
  const { clock, log, refresher } = setUp();
  for (let notification = 0; notification < 600; notification++) {
    refresher.markStale('tools');
    await clock.advance(100);
  }
  expect(log.filter((line) => line === 'end')).toHaveLength(17);
});
