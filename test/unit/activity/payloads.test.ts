import { expect, test } from 'vitest';
import { keptPayloads } from '#core/activity/payloads';
import { Payload } from '#core/base/payload';
import { Scrubber } from '#core/secrets/scrubber';
import { KEPT_PAYLOAD_LENGTH } from '#shared/history';
import { filesHolding } from '../../support/files-holding';
import { callDetail, openHistory } from '../../support/history';

const SECRET = `zq${'9x7'.repeat(12)}`;
const scrubber = new Scrubber();
scrubber.setSecrets('test', [SECRET]);

const exchangeOf = (json: string) => ({
  params: Payload.parse(`{"name":"t","arguments":${json}}`),
  answer: { result: Payload.parse(json) },
});

test.for([true, false])('arguments and results are stored only when asked for (%s)', async (keepPayloads) => {
  const { activity, list, home } = openHistory({ keepPayloads });
  const json = '{"note":"private","id":12345678901234567890}';
  activity.record('s', callDetail(), exchangeOf(json));
  const [event] = await list({ withPayloads: true });
  expect(event.payloads).toEqual(keepPayloads ? { arguments: json, result: json } : undefined);
  expect(filesHolding(home, ['private']).length > 0).toBe(keepPayloads);
  expect(JSON.stringify([await list(), activity.recent.list({ limit: 1 })])).not.toContain('private');
});

test.for([
  ['one long text', { text: 'x'.repeat(5_000_000) }],
  ['many items', { list: Array(500_000).fill(1) }],
  ['many members', Object.fromEntries(Array.from({ length: 50_000 }, (_, index) => [`m${index}`, {}]))],
  ['a long name', { ['n'.repeat(1_000_000)]: 1 }],
  ['deep nesting', JSON.parse(`{"pad":"","a":${'['.repeat(500)}"${'x'.repeat(20_000)}"${']'.repeat(500)}}`)],
])('%s is cut short, and stays JSON', ([, value]) => {
  const { result } = keptPayloads(scrubber, exchangeOf(JSON.stringify(value)));
  expect(result.length).toBeLessThan(KEPT_PAYLOAD_LENGTH + 100);
  expect(JSON.stringify(JSON.parse(result))).toContain('…');
});

test('no part of a secret is left, wherever the cut falls', () => {
  for (let shift = 0; shift < SECRET.length + 2; shift++) {
    for (const repeats of [450, 5000]) {
      const text = ' '.repeat(shift) + `${SECRET} `.repeat(repeats);
      const kept = keptPayloads(
        scrubber,
        exchangeOf(JSON.stringify({ password: 'unknown-to-talaria', text })),
      );
      expect(JSON.stringify(kept)).not.toMatch(/zq|9x|unknown/);
    }
  }
});
