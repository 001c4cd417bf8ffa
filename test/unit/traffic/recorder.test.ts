import { expect, test } from 'vitest';
import { parseMessages } from '#core/connections/rpc/messages';
import { Scrubber } from '#core/secrets/scrubber';
import { TrafficRecorder } from '#core/traffic/recorder';
import { TRAFFIC_LIMITS } from '#shared/traffic';
import { FakeClock } from '../../support/fake-clock';

function recorderOf(...secrets: string[]) {
  const scrubber = new Scrubber();
  scrubber.setSecrets('test', secrets);
  const recorder = new TrafficRecorder({ clock: new FakeClock(), scrubber });
  recorder.keep('one', true);
  const tap = recorder.tapping('one', { instance: 1, project: null, session: null })();
  return { recorder, receive: (text: string) => tap.received(parseMessages(text)[0], undefined) };
}

test('wherever a cut falls, the message is JSON with its id, and shows no part of a secret', () => {
  const { recorder, receive } = recorderOf('Zq/7"Wv😀Kx-93-secret', '44332211009');
  const secret = String.raw`Zq\/7\"Wv\ud83d\ude00Kx-93-secret`;
  const tail = String.raw`","a\"":[ 1.5e3, true,{},["${secret}"], {"${secret}" : "\\${secret}", "n":44332211009}]},"id":7}`;
  const start = '{"jsonrpc":"2.0","result":{"padding":"';
  for (let kept = 0; kept < tail.length; kept++) {
    receive(start.padEnd(TRAFFIC_LIMITS.messageLength - kept, 'x') + tail);
    const [{ text, isCut }] = recorder.read('one', kept).entries;
    expect([isCut, JSON.parse(text).id]).toEqual([true, 7]);
    expect(text.slice(-200)).not.toMatch(/Zq\\?\/7|Wv|Kx|4433/);
  }
});

test('a secret is hidden in JSON within a text, however that JSON escapes it and wherever it is cut', () => {
  const { recorder, receive } = recorderOf('Zq7x/Wv&é😀Kx-93-secret');
  const inner = String.raw`{"key":"Zq7x\/Wv\u0026\u00E9\ud83d\ude00Kx-93-secret"}`;
  const clean = String.raw`{"url":"a\/b\u0026c"} \U0001F600 \u12`;
  receive(JSON.stringify({ jsonrpc: '2.0', id: 1, result: { inner, clean } }));
  receive(`Logged ${inner}`);
  const [answer, junk] = recorder.read('one', 0).entries;
  expect(JSON.parse(answer.text).result).toEqual({ inner: '{"key":"[REDACTED]"}', clean });
  expect(junk.text).toBe('Logged {"key":"[REDACTED]"}');

  const tail = `${JSON.stringify(inner).slice(1)}},"id":7}`;
  for (let kept = 0; kept < tail.length; kept++) {
    receive('{"jsonrpc":"2.0","result":{"text":"'.padEnd(TRAFFIC_LIMITS.messageLength - kept, 'x') + tail);
    expect(recorder.read('one', 2 + kept).entries[0].text.slice(-100)).not.toMatch(/Zq7x|Wv|Kx/);
  }
});

test('large messages push out old ones by their size', () => {
  const { recorder, receive } = recorderOf();
  const message = JSON.stringify({ jsonrpc: '2.0', method: 'note', params: { text: 'x'.repeat(2 ** 20) } });
  for (let sent = 0; sent < 100; sent++) receive(message);
  const { dropped, entries } = recorder.read('one', 0);
  expect(100 - dropped).toBe(TRAFFIC_LIMITS.bytes / TRAFFIC_LIMITS.messageLength);
  expect(entries.length).toBeLessThan(5);
});
