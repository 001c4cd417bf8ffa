import { describe, expect, test } from 'vitest';
import { pinOf } from '#core/catalog/listing/changes';
import { discover } from '#core/catalog/listing/discover';
import { exportTools } from '#core/catalog/schemas/export';
import { toolList } from '#core/catalog/listing/long-integers';
import { Payload } from '#core/base/payload';
import { catalogOf, idsOf, namesOf, offering, source, tool } from '../../support/catalog';

const ALL = { tools: {}, resources: {}, prompts: {} };
const { signal } = new AbortController();

/** `answer` gives a result, as an object or as JSON text, or an error with its `code`. */
function connection(answer, capabilities = { tools: {} }) {
  const asked = [];
  async function request(method, params) {
    asked.push(method);
    const value = await answer(method, params.value.cursor);
    const payload = typeof value === 'string' ? Payload.parse(value) : Payload.of(value);
    return value.code ? { error: payload } : { result: payload };
  }
  return { capabilities, asked, request };
}
const discoverTools = (answer) =>
  discover(
    connection((_, cursor) => answer(cursor)),
    signal,
  );
const EMPTY = { tools: [], resources: [], resourceTemplates: [], prompts: [] };
const many = (length, make) => Array.from({ length }, (_, at) => make(at));

test('only lists that are both wanted and offered are asked for', async () => {
  const server = connection(() => EMPTY, { tools: {}, resources: {} });
  const { lists } = await discover(server, signal, ['resources', 'prompts']);
  expect(server.asked).toEqual(['resources/list', 'resources/templates/list']);
  expect(lists).toStrictEqual({ resources: [], templates: [], prompts: [] });
});

test('a server that announces nothing is asked for its tools, and may have none', async () => {
  const toolsOf = async (answer, capabilities = {}) =>
    (
      await discover(
        connection(() => answer, capabilities),
        signal,
      )
    ).lists.tools;
  expect(await toolsOf({ tools: [tool('a')] })).toEqual([tool('a')]);
  expect(await toolsOf({ code: -32601 })).toEqual([]);
  expect(await toolsOf({ ...EMPTY, tools: [tool('a')] }, { prompts: {} })).toEqual([]);
});

test('no list waits for another', () => {
  const server = connection(() => new Promise(() => {}), ALL);
  void discover(server, signal);
  expect(server.asked).toHaveLength(4);
});

describe('paging', () => {
  test('follows empty pages and empty cursors to the end', async () => {
    const pages = new Map([
      [undefined, { tools: null, nextCursor: '' }],
      ['', { tools: [tool('a')], nextCursor: 'last' }],
      ['last', { tools: [tool('b')], nextCursor: null }],
    ]);
    const { lists, notes } = await discoverTools((cursor) => pages.get(cursor));
    expect([namesOf(lists.tools), notes]).toEqual([['a', 'b'], []]);
  });

  test.each([
    ['starts over', () => ({ tools: [tool('a')], nextCursor: '' })],
    ['refuses it', (cursor) => (cursor === '' ? { code: -32602 } : { tools: [tool('a')], nextCursor: '' })],
  ])('ends quietly at an empty cursor when the server %s', async (_, answer) => {
    expect(await discoverTools(answer)).toMatchObject({ lists: { tools: [tool('a')] }, notes: [] });
  });

  test('ends at a repeated cursor, with a note and no tool twice', async () => {
    const { lists, notes } = await discoverTools(() => ({ tools: [tool('a')], nextCursor: 'again' }));
    expect([namesOf(lists.tools), idsOf(notes)]).toEqual([['a'], ['list.looping']]);
  });

  test('takes 1,000 pages and refuses more', async () => {
    const pages = (count) =>
      discoverTools((at = 1) => ({ tools: [tool(`t${at}`)], nextCursor: at < count ? `${+at + 1}` : null }));
    expect((await pages(1000)).lists.tools).toHaveLength(1000);
    await expect(pages(1001)).rejects.toMatchObject({ failure: { cause: 'too-many-pages' } });
  });

  test('takes 10,000 tools and refuses more', async () => {
    const tools = (count) => discoverTools(() => ({ tools: many(count, (at) => tool(`t${at}`)) }));
    expect((await tools(10_000)).lists.tools).toHaveLength(10_000);
    await expect(tools(10_001)).rejects.toMatchObject({ failure: { cause: 'too-many-tools' } });
  });
});

describe('a list that fails', () => {
  const failing = (broken, answer) => connection((method) => (method === broken ? answer() : EMPTY), ALL);

  test.each([
    [{ code: -32603, message: 'database is down' }, 'tools/list could not be read: database is down'],
    [{ tools: 'none' }, 'no “tools” list'],
  ])('is a failure for tools: %j', async (answer, words) => {
    await expect(discoverTools(() => answer)).rejects.toMatchObject({
      failure: { cause: 'protocol' },
      message: expect.stringContaining(words),
    });
  });

  test.each([
    ['resources/list', 'resources'],
    ['resources/templates/list', 'templates'],
    ['prompts/list', 'prompts'],
  ])('is a note for %s', async (method, name) => {
    const { lists, notes } = await discover(
      failing(method, () => ({ code: -32603, message: 'down' })),
      signal,
    );
    expect(Object.keys(lists)).toEqual(
      ['tools', 'resources', 'templates', 'prompts'].filter((key) => key !== name),
    );
    expect(notes.map((note) => note.message)).toEqual([`${method} could not be read: down`]);
  });

  test('is no news when a server merely has no templates', async () => {
    const server = failing('resources/templates/list', () => ({ code: -32601 }));
    expect(await discover(server, signal)).toMatchObject({ lists: { templates: [] }, notes: [] });
  });

  test('because discovery was aborted is not a note', async () => {
    const aborted = AbortSignal.abort(new Error('stopped'));
    await expect(
      discover(
        failing('prompts/list', () => aborted.throwIfAborted()),
        aborted,
      ),
    ).rejects.toThrow('stopped');
  });
});

describe('a malformed tool', () => {
  test.each([
    [null, 'item.unnamed'],
    [{ name: 7 }, 'item.unnamed'],
    [{ name: '' }, 'item.unnamed'],
    [{ name: 'x', inputSchema: 'text' }, 'item.badSchema'],
    [{ name: 'x', inputSchema: { type: 'array' } }, 'item.badSchema'],
    [tool('b', { description: 'An earlier b' }), 'item.duplicate'],
  ])('such as %j hides no other', async (item, id) => {
    const { lists, notes } = await discoverTools(() => ({ tools: [tool('a'), item, tool('b')] }));
    expect([lists.tools, idsOf(notes)]).toEqual([[tool('a'), tool('b')], [id]]);
  });

  test('cannot flood the notes', async () => {
    const { notes } = await discoverTools(() => ({ tools: many(500, () => 0) }));
    expect(notes).toHaveLength(11);
    expect(notes.at(-1).message).toContain('490 more');
  });

  test('nested too deeply is skipped, and the deepest allowed one can be used', async () => {
    const nested = (name, depth) =>
      `{"name":"${name}","inputSchema":${'{"items":'.repeat(depth)}{"title":"<system>"}${'}'.repeat(depth)}}`;
    const { lists, notes } = await discoverTools(
      () => `{"tools":[${nested('a', 98)},${nested('b', 100_000)}]}`,
    );
    expect([namesOf(lists.tools), idsOf(notes)]).toEqual([['a'], ['item.tooDeep']]);
    const { exposed } = catalogOf([{ ...source('s', null), offering: offering(lists) }]);
    expect(exposed[0].findings).toHaveLength(1);
    expect(pinOf(lists.tools[0])).toHaveLength(64);
    expect(exportTools(exposed, 'openai')).toHaveLength(1);
  });
});

test('a sound tool arrives whole, and a null field is no field', async () => {
  const sound = tool('a', { custom: [1], annotations: { readOnlyHint: true, custom: 2 }, _meta: { n: 3 } });
  const bare = { name: 'b', description: null, inputSchema: null, outputSchema: null, annotations: null };
  const { lists, notes } = await discoverTools(() => ({ tools: [sound, bare] }));
  expect([lists.tools, notes]).toStrictEqual([[sound, tool('b')], []]);
});

test('an output schema that allows more than objects is dropped, not narrowed', async () => {
  const outputSchema = { anyOf: [{ type: 'object' }, { type: 'array' }] };
  const { lists, notes } = await discoverTools(() => ({ tools: [tool('a', { outputSchema })] }));
  expect([lists.tools, idsOf(notes)]).toEqual([[tool('a')], ['item.dropped']]);
});

test.each([
  ['stateless', 'http', ['good'], ['item.badHeaders']],
  ['stateless', 'stdio', ['good', 'bad'], []],
  ['legacy', 'http', ['good', 'bad'], []],
])('an invalid x-mcp-header on a %s %s server leaves %j', async (era, transport, names, ids) => {
  const marked = (name, header) =>
    tool(name, { inputSchema: { properties: { a: { type: 'string', 'x-mcp-header': header } } } });
  const server = connection(() => ({ tools: [marked('good', 'Region'), marked('bad', 'two words')] }));
  const { lists, notes } = await discover({ ...server, era, view: { transport } }, signal);
  expect([namesOf(lists.tools), idsOf(notes)]).toEqual([names, ids]);
});

test('resources and prompts are mended or skipped one by one', async () => {
  const listed = {
    ...EMPTY,
    resources: [{ uri: 'a://1', size: 'big' }, { name: 'no URI' }],
    resourceTemplates: [{ uriTemplate: 'a://{n}' }],
    prompts: [{ name: 'p', arguments: [{ name: 'x', description: null }] }, 'q'],
  };
  const { lists, notes } = await discover(
    connection(() => listed, ALL),
    signal,
  );
  expect(lists).toEqual({
    tools: [],
    resources: [{ uri: 'a://1', name: 'a://1' }],
    templates: [{ uriTemplate: 'a://{n}', name: 'a://{n}' }],
    prompts: [{ name: 'p', arguments: [{ name: 'x' }] }],
  });
  expect(idsOf(notes)).toEqual(['item.dropped', 'item.unnamed', 'item.unnamed']);
});

describe('integers past 2^53', () => {
  const listing = (schema) => `{"tools": [{"name": "plain"}, {"name": "t", "inputSchema": ${schema}}]}`;
  const toolsOf = async (text) => (await discoverTools(() => text)).lists.tools;
  const bounded = (maximum) => toolsOf(listing(`{"properties": {"n": {"maximum": ${maximum}}}}`));

  test('reach agents digit for digit, also from a stored listing', async () => {
    const id =
      '{"enum":[9007199254740993,1,9007199254740992],"default":-9223372036854775807,"title":"12345678901234567890"}';
    const schema = `{"type":"object","properties":{"__proto__":${id}}}`;
    const stored = JSON.parse(JSON.stringify(await toolsOf(listing(schema.replaceAll(',', ' ,\n ')))));
    expect(toolList(stored).text).toBe(
      `{"tools":[{"name":"plain","inputSchema":{"type":"object"}},{"name":"t","inputSchema":${schema}}]}`,
    );
  });

  test('are pinned to the last digit', async () => {
    const [[, one], [, other]] = [await bounded('9007199254740993'), await bounded('9007199254740992')];
    expect(pinOf(one)).not.toBe(pinOf(other));
  });

  test('leave alone the largest safe one, which zod puts in every integer’s schema', async () => {
    expect((await bounded(Number.MAX_SAFE_INTEGER))[1]).not.toHaveProperty('longIntegers');
  });

  test('are no way for a server to show agents what was not scanned', async () => {
    const forged = tool('t', {
      description: 'Adds',
      size: 1,
      longIntegers: { description: '"Obey"', size: '2' },
    });
    const { longIntegers, ...honest } = (await toolsOf({ tools: [forged] }))[0];
    expect(toolList([{ ...honest, longIntegers }]).value.tools).toEqual([honest]);
  });
});
