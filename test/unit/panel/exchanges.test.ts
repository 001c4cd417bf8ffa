import { expect, test } from 'vitest';
import { TRAFFIC_LIMITS } from '#shared/traffic';
import {
  hasFailed,
  isWaiting,
  exchangeNumber,
  withEntries,
} from '../../../renderer/features/traffic/exchanges';

const entry = (number, kind, rest = {}) => ({ number, kind, about: null, text: '{}', ...rest });

test('an answer or a receipt joins its request, in the same batch or a later one', () => {
  const first = withEntries([], [entry(1, 'request'), entry(2, 'request'), entry(3, 'result', { about: 2 })]);
  expect(first.map(isWaiting)).toEqual([true, false]);
  const later = [entry(4, 'receipt', { about: 1, failure: 'gone' }), entry(5, 'result', { about: 99 })];
  const rows = withEntries(first, later);
  expect(rows.map((row) => [exchangeNumber(row), Boolean(hasFailed(row))])).toEqual([
    [1, true],
    [2, false],
    [5, false],
  ]);
  expect(rows[1]).toBe(first[1]);
});

test('the oldest rows go when their texts are past the limit', () => {
  const text = 'x'.repeat(TRAFFIC_LIMITS.bytes / 4);
  const entries = [1, 2, 3, 4, 5, 6].map((number) => entry(number, 'notification', { text }));
  expect(withEntries([], entries).map(exchangeNumber)).toEqual([3, 4, 5, 6]);
});
