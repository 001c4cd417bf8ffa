import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Payload } from '#core/base/payload';
import { itemSpans, memberSpans, onOneLine } from '#core/base/spans';
import { parseMessages } from '#core/connections/rpc/messages';
import { weightOf } from '#core/connections/rpc/weight';
import { LengthHeaders } from '#core/connections/stdio/length-headers';
import { prepend, readMessages } from '#core/gateway/messages';
import { mapStrings } from '#core/secrets/scrub-strings';
import { readLines } from '#core/protocol/lines';
import { idAtEitherEnd } from '#core/protocol/codec';
import { linesOf } from '../../../electron/cli/bridge/lines';
import { headsIn, errorLine } from '../../../electron/cli/bridge/message-heads';
import { damaged, json, likeAMessage, madeOf, request, SEEDED } from './texts';

const endsOf = (line) => ({ head: line.slice(0, 16_384), tail: line.slice(-256) });
const holds = (...parts) => fc.assert(fc.property(...parts), SEEDED);
const valueAt = (text, { start, end }) => JSON.parse(text.slice(start, end));
/** Unlike `toEqual`, this sees a member named `__proto__`. */
const expectSame = (one, other) => expect(JSON.stringify(one)).toBe(JSON.stringify(other));
const batchOf = (items) =>
  fc.array(items, { minLength: 1, maxLength: 3 }).map((all) => `[${all.join(' , ')}]`);

describe('spans agree with JSON.parse', () => {
  test('in any object', () =>
    holds(json.object, (text) => {
      const members = [...memberSpans(text)].map(([key, span]) => [key, valueAt(text, span)]);
      expectSame(Object.fromEntries(members), JSON.parse(text));
    }));

  test('in any array', () =>
    holds(json.array, (text) => {
      expectSame(
        itemSpans(text).map((span) => valueAt(text, span)),
        JSON.parse(text),
      );
    }));

  test('through whatever is done to a payload', () =>
    holds(json.object, json.object, (text, other) => {
      const payload = Payload.parse(text);
      const changed = payload.with({ id: undefined, other: Payload.parse(other) });
      expectSame(JSON.parse(changed.text), changed.value);
      expectSame(JSON.parse(onOneLine(text)), payload.value);
      expectSame(JSON.parse(prepend('"first":1', payload)), { first: 1, ...payload.value });
      expect(mapStrings(payload, (value) => value)).toBe(text);
      for (const key of ['id', '__proto__']) {
        const member = payload.member(key);
        if (member) expectSame(JSON.parse(payload.source(key)), member.value);
      }
    }));
});

describe('envelopes', () => {
  test('a request reads the same to the gateway, to a connection and to the bridge', () =>
    holds(fc.oneof(request, batchOf(request)), (text) => {
      const sent = [JSON.parse(text)].flat().map(({ id, method, params }) => [id, method, params]);
      const read = ({ id, method, params }) => [
        JSON.parse(id),
        method,
        params.text ? JSON.parse(params.text) : params,
      ];
      expectSame([readMessages(text)].flat().map(read), sent);
      expectSame(parseMessages(text).map(read), sent);
      const envelopes = headsIn(Buffer.from(text));
      expectSame(envelopes.map(read), sent);
      // The bridge matches answers to requests by this text.
      expect(envelopes.map(({ id }) => id)).toEqual([readMessages(text)].flat().map(({ id }) => id));
    }));

  test('anything else is classified, and what is sent back is JSON', () => {
    const odd = fc.oneof(likeAMessage, batchOf(fc.oneof(likeAMessage, json.value)), json.value);
    holds(fc.oneof(odd, damaged(odd), damaged(request)), (text) => {
      for (const { id, reply } of [readMessages(text)].flat()) JSON.parse(reply ?? id ?? 'null');
      for (const message of parseMessages(text)) if (message.kind === 'request') JSON.parse(message.id);
      for (const { id = 'null' } of headsIn(Buffer.from(text))) JSON.parse(id);
      expect(weightOf(text)).toBeGreaterThanOrEqual(text.length);
    });
  });

  test('an item of a batch that is no message does not cost the others their answers', () =>
    holds(json.value, (item) => {
      const [first, , last] = parseMessages(`[{"id":1,"result":{}},${item},{"id":2,"result":{}}]`);
      expect([first.id, last?.id]).toEqual([1, 2]);
    }));

  test('of a message that is too long, the bridge finds its own id or none', () => {
    const padding = fc.nat(40).map((length) => ' '.repeat(470 + length));
    holds(request, padding, padding, (text, before, after) => {
      const id = idAtEitherEnd(endsOf(`${before}${text}${after}`));
      expect([null, JSON.parse(text).id]).toContainEqual(JSON.parse(id));
    });
    holds(damaged(request), (text) => {
      expect(JSON.parse(errorLine(idAtEitherEnd(endsOf(text)), 'long')).error.message).toBe('long');
    });
  });

  // Anything worse than linear would take many minutes, and recursion would overflow the stack.
  test.each(['[', '{"a":', '\\\\', '\\"', ' ', '{"id":', '"a",'])('a flood of %j is read', (unit) => {
    const flood = unit.repeat(1_000_000 / unit.length);
    const deep = `${'['.repeat(100_000)}${']'.repeat(100_000)}`;
    const valid = `{"jsonrpc":"2.0","params":{"a":${JSON.stringify(flood)},"b":${deep}},"method":"m","id":1e30}`;
    for (const read of [readMessages, parseMessages, (text) => headsIn(Buffer.from(text))]) {
      expect([read(valid)].flat()[0].id).toBe('1e30');
      for (const text of [flood, `x${flood}`, `{"a":"${flood}`])
        expect([read(text)].flat()[0]?.method).toBeUndefined();
    }
  });
});

describe('framing, however the bytes are cut into chunks', () => {
  const MOST_BYTES = 12;
  const cuts = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });
  const holdsInTime = (...parts) => fc.assert(fc.asyncProperty(...parts), { ...SEEDED, numRuns: 300 });

  function streamOf(text, sizes) {
    const bytes = Buffer.from(text);
    const chunks = [];
    for (let at = 0; at < bytes.length; at += chunks.at(-1).length)
      chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]));
    return Readable.from(chunks);
  }

  test('the host and the bridge find the same lines, and refuse the same ones', () =>
    holdsInTime(madeOf(['a', 'abcde', '文', '😀', '\r', '\n'], 30), cuts, async (text, sizes) => {
      const expected = (text.match(/[^\n]*\n|[^\n]+/g) ?? [])
        .map((line) => line.replace('\n', ''))
        .map((line) => (Buffer.byteLength(line) > MOST_BYTES ? null : line));
      const [host, bridge] = [[], []];
      await readLines(streamOf(text, sizes), MOST_BYTES, {
        onLine: (line) => host.push(line),
        onLongLine: ({ ended }) => ended && host.push(null),
      });
      for await (const { bytes, tooLong } of linesOf(streamOf(text, sizes), MOST_BYTES))
        bridge.push(tooLong ? null : bytes.toString().replace('\n', ''));
      expect({ host, bridge }).toEqual({ host: expected, bridge: expected });
    }));

  test('a body ends where its Content-Length says', () =>
    holdsInTime(fc.array(request, { maxLength: 3 }), cuts, async (bodies, sizes) => {
      const framed = bodies.map((body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
      const headers = new LengthHeaders();
      const found = [];
      await readLines(streamOf(framed.join(''), sizes), Infinity, {
        onLine: (line) => headers.take(line) || found.push(line),
        onLongLine: () => found.push(null),
        knownLength: () => headers.bodyBytes,
      });
      expect(found).toEqual(bodies);
    }));
});
