import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { callDetail, openHistory } from '../../support/history';

vi.mock('node:timers/promises', { spy: true });

test('a scan rests only when a call has ended since its last turn', async () => {
  const { activity, list, log } = openHistory();
  log('output is no call');
  await list();
  expect(nextTurn).toHaveBeenCalled();
  expect(delay).not.toHaveBeenCalled();
  activity.record('s', callDetail());
  await list();
  await list();
  expect(delay).toHaveBeenCalledOnce();
});
