import { PassThrough, Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { headerParameters } from '#core/connections/header-parameters';
import { statelessHeaders } from '#core/connections/http/mcp-headers';
import { exitFailure } from '#core/connections/stdio/exit-failure';
import { Payload } from '#core/base/payload';
import { readLines } from '#core/protocol/lines';
import { stamp } from '#core/protocol/meta';

describe('lines', () => {
  test('are the same however the bytes are cut into chunks', async () => {
    const line = fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => !text.includes('\n'));
    const property = fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 9 }), async (lines, size) => {
      const bytes = Buffer.from(lines.join('\n'));
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      const read = [];
      await readLines(Readable.from(chunks), 1000, { onLine: (each) => read.push(each) });
      expect(read).toEqual(lines);
    });
    await fc.assert(property, { seed: 7 });
  });

  test('of a flood leave the event loop its turns', async () => {
    const stream = new PassThrough();
    for (let chunk = 0; chunk < 100; chunk++) stream.write('x\n'.repeat(10_000));
    let count = 0;
    const done = readLines(stream.end(), 1000, { onLine: () => count++ });
    await nextTurn();
    expect(count).toBeLessThan(100_000);
    await done;
    expect(count).toBe(1_000_000);
  });
});

describe('_meta', () => {
  test.each([
    ['{ }', '{ "_meta":{"progressToken":4}}'],
    ['{"a":{"n":9007199254740993}}\n', '{"a":{"n":9007199254740993},"_meta":{"progressToken":4}}'],
    [
      '{"_meta":{"progressToken":"x","n":9007199254740993}}',
      '{"_meta":{"n":9007199254740993,"progressToken":4}}',
    ],
    ['{"_meta":null}', '{"_meta":{"progressToken":4}}'],
  ])('of %s gets the connection’s token and keeps the rest', (params, stamped) => {
    expect(stamp(Payload.parse(params), undefined, 4)).toBe(stamped);
  });

  test('for a legacy server loses a stateless caller’s envelope and token', () => {
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': '2026-07-28',
      progressToken: 1,
      traceparent: 't',
    };
    expect(stamp(Payload.of({ _meta }))).toBe('{"_meta":{"traceparent":"t"}}');
  });
});

describe('header parameters', () => {
  const marked = (header, type = 'string') => ({ type, 'x-mcp-header': header });

  test('are copied as text, long integers whole, and left out when null or absent', () => {
    const properties = {
      on: marked('On', 'boolean'),
      none: marked('None'),
      absent: marked('Absent'),
      deep: { properties: { id: marked('Id', 'integer') } },
    };
    const params = Payload.parse(
      '{"name":"查","arguments":{"on":false,"none":null,"deep":{"id":1234567890123456789}}}',
    );
    expect(
      statelessHeaders({ method: 'tools/call', params, options: { inputSchema: { properties } } }, 'v'),
    ).toEqual({
      'mcp-protocol-version': 'v',
      'mcp-method': 'tools/call',
      'mcp-name': '=?base64?5p+l?=',
      'mcp-param-on': 'false',
      'mcp-param-id': '1234567890123456789',
    });
  });

  test.each([
    ['an empty name', { a: marked('') }],
    ['a space in the name', { a: marked('My Region') }],
    ['a name used twice', { a: marked('Region'), b: marked('REGION') }],
    ['a fraction', { a: marked('A', 'number') }],
    ['a place inside a list', { a: { type: 'array', items: marked('A') } }],
    ['a place inside a choice', { a: { oneOf: [{ properties: { b: marked('B') } }] } }],
  ])('with %s are invalid', (_, properties) => {
    expect(headerParameters({ properties }).invalid).toHaveLength(1);
  });
});

describe('an exit', () => {
  const exit = { code: 1, signal: null };

  test.each([
    ["npm ERR! 404  'nothing@latest' is not in this registry.", 'nothing@latest'],
    [
      "npm error 404  The requested resource '@acme/nothing@*' could not be found or you do not have permission",
      '@acme/nothing',
    ],
    ['npm error notarget No matching version found for left-pad@9.9.9.', 'left-pad@9.9.9'],
    ['ERR_PNPM_FETCH_404  GET https://registry.example/@acme%2Fnothing: Not Found - 404', '@acme/nothing'],
    ['error: GET https://registry.example/nothing - 404', 'nothing'],
    [
      '╰─▶ Because mcp-nothing was not found in the\n      package registry and you require it',
      'mcp-nothing',
    ],
    ['ERROR: No matching distribution found for mcp-nothing', 'mcp-nothing'],
  ])('after “%s” names the missing package', (stderr, name) => {
    expect(exitFailure(exit, stderr.split('\n'), false).summary.phrase.values).toEqual({ name });
  });

  test('after uvx could not reach its index says so', () => {
    const stderr = [
      'error: Request failed after 3 retries in 10.9s',
      '  cause: Failed to fetch: `http://127.0.0.1:2/simple/notes/`',
    ];
    expect(exitFailure(exit, stderr, false)).toMatchObject({
      cause: 'registry-unreachable',
      summary: { phrase: { values: { name: 'notes' } } },
    });
  });

  test('of a server that had answered is never a missing package', () => {
    expect(exitFailure(exit, ['No matching distribution found for other'], true).cause).toBe('exited');
  });
});
