import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { globMatcher } from '#core/base/glob';
import { catalogOf, idsOf, namesOf, source } from '../../support/catalog';

const BOTH = { resources: {}, prompts: {} };
const originals = (catalog) => catalog.exposed.map((tool) => tool.definition.name);
const filtered = (policy, capabilities = {}) =>
  catalogOf([source('s', ['get-a', 'get.b', 'put'], { policy, capabilities })]);

describe('a glob', () => {
  test.each([
    ['repos*', 'repos/issues.list', true],
    ['*', '..', true],
    ['*_x', 'a_x_x', true],
    ['get_?', 'get_🚀', true],
    ['get_?', 'get_', false],
    ['v[1-3]', 'v2', true],
    ['v[!1-3]', 'v2', false],
    ['v[!1-3]', 'v4', true],
    ['[a-]', '-', true],
    ['get[0]', 'get[0]', true],
    ['a[*', 'a[b', true],
    ['!a*', 'b', false],
    ['c++(*)', 'c++(x)', true],
    ['a.*', 'ab', false],
    ['Get*', 'get', false],
  ])('%s against %s is %s', (pattern, name, matches) => {
    expect(globMatcher(pattern)(name)).toBe(matches);
  });

  test('agrees with the equivalent regular expression', () => {
    const of = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
    const agrees = fc.property(of('a', '/', '*', '?'), of('a', '/'), (pattern, name) => {
      const expression = new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`);
      expect(globMatcher(pattern)(name)).toBe(expression.test(name));
    });
    fc.assert(agrees, { seed: 7411, numRuns: 2000 });
  });

  test('finishes on a name made to cause backtracking', () => {
    expect(globMatcher('*a*a*a*a*a*a*b')('a'.repeat(100_000))).toBe(false);
  });
});

describe('filters', () => {
  test.each([
    [{}, ['get-a', 'get.b', 'put']],
    [{ include: ['get*'] }, ['get-a', 'get.b']],
    [{ exclude: ['get-a'] }, ['get.b', 'put']],
    [{ include: ['put'], exclude: ['put'] }, ['put']],
    [{ include: [] }, []],
    [{ include: ['get_a', 'mcp_s_put'] }, []],
  ])('%j leave %j', (policy, names) => {
    expect(originals(filtered(policy))).toEqual(names);
  });

  test('keep a filtered tool findable, with the reason', () => {
    const catalog = filtered({ exclude: ['put'] });
    expect(catalog.find('mcp_s_put').withheld).toBe('filtered');
    expect(catalog.findOriginal('s', 'put')).toBe(catalog.toolsOf('s')[2]);
  });

  test('name each entry that matches nothing', () => {
    const notes = filtered({ exclude: ['put', 'get_a', 'del*', '*-a'] }).notesOf('s');
    expect(notes.map(({ phrase }) => phrase.values.pattern)).toEqual(['get_a', 'del*']);
  });
});

test.each([
  [{ include: [] }, BOTH, ['list_resources', 'read_resource', 'list_prompts', 'get_prompt']],
  [{ include: [], resources: false }, BOTH, ['list_prompts', 'get_prompt']],
  [{ exclude: ['*'] }, { resources: {} }, ['list_resources', 'read_resource']],
  [{ include: [], prompts: false }, { prompts: {} }, []],
])('utility tools need both the policy %j and the capability %j', (policy, capabilities, names) => {
  expect(originals(filtered(policy, capabilities))).toEqual(names);
});

test.each([
  [{ enabled: ['mcp-a'] }, ['a']],
  [{ enabled: ['web', 'b'] }, ['b']],
  [{ enabled: ['web', 'mcp-gone'] }, ['a', 'b', 'mcp-b']],
  [{ enabled: ['down'] }, []],
  [{ disabled: ['mcp-a', 'terminal'] }, ['b', 'mcp-b']],
  [{ enabled: ['a', 'b'], disabled: ['mcp-a'] }, ['b']],
  [{ enabled: ['mcp-b'] }, ['mcp-b']],
])('the toolset lists %j leave %j', (lists, expected) => {
  const servers = [...['a', 'b', 'mcp-b'].map((name) => source(name, ['t'])), source('down', null)];
  expect(catalogOf(servers, lists).exposed.map((tool) => tool.server)).toEqual(expected);
});

test.each([
  ['empty', source('s', []), {}],
  ['filtered', source('s', ['t'], { policy: { include: [] } }), {}],
  ['filtered', source('s', [], { policy: { prompts: false }, capabilities: { prompts: {} } }), {}],
  ['off', source('s', ['t']), { disabled: ['s'] }],
  ['reserved', source('talaria', ['call_tool']), {}],
])('a server with no toolset says why: %s', (reason, server, lists) => {
  expect(idsOf(catalogOf([server], lists).notesOf(server.name))[0]).toBe(`noToolset.${reason}`);
});

test('names such as __proto__ are only text', () => {
  const catalog = catalogOf([source('__proto__', ['constructor']), source('down', null)]);
  expect(namesOf(catalog.toolsOf('__proto__'))).toEqual(['mcp___proto___constructor']);
  expect([catalog.find('toString'), catalog.findOriginal('down', 'toString')]).toEqual([
    undefined,
    undefined,
  ]);
  expect([catalog.notesOf('down'), catalog.notesOf('toString'), catalog.toolsOf('toString')]).toEqual([
    [],
    [],
    [],
  ]);
});

test('a rebuild does not read an unchanged definition again', () => {
  const server = source('s', ['t']);
  let reads = 0;
  Object.defineProperty(server.offering.tools[0], 'description', {
    enumerable: true,
    get: () => `${++reads}`,
  });
  const show = (sources) => catalogOf(sources).tools.map(({ tokens, findings }) => [tokens, findings]);
  show([server]);
  const readsAtFirst = reads;
  show([server, source('other', ['t'])]);
  expect(readsAtFirst).toBeGreaterThan(0);
  expect(reads).toBe(readsAtFirst);
});

test('a Chinese character is estimated at four times the tokens of an English one', () => {
  const [none, english, chinese] = catalogOf([source('s', ['', 'a'.repeat(400), '文'.repeat(400)])]).tools;
  expect([english.tokens - none.tokens, chinese.tokens - none.tokens]).toEqual([100, 400]);
});
