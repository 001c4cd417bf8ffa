import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BUILT_IN_NAMES, exposedName, serverPrefix, shortenName } from '#core/catalog/names';
import { catalogOf, idsOf, namesOf, source } from '../../support/catalog';

const SEEDED = { seed: 7411, numRuns: 500 };
const PROVIDER_NAME = /^[A-Za-z_][A-Za-z0-9_]{0,63}$/;
const sha = (text) => createHash('sha256').update(text).digest('hex').slice(0, 8);
const suffixed = (name) => expect.stringMatching(new RegExp(`^${name}_[0-9a-f]{8}$`));

describe('a name', () => {
  test.each([
    ['my-api', 'list-items.v2', 'mcp_my_api_list_items_v2'],
    ['Git Hub', 'repos/get', 'mcp_Git_Hub_repos_get'],
    ['a', 'go🚀', 'mcp_a_go_'],
    ['文件2', 'read', 'mcp___2_read'],
    ['文件', 'read', `mcp_${sha('文件')}_read`],
    ['--', 'read', `mcp_${sha('--')}_read`],
  ])('of %s and %s is %s', (server, tool, name) => {
    expect(exposedName(server, tool)).toBe(name);
  });

  test('is kept at 64 characters, and past them is 55 and a hash', () => {
    const longest = `mcp_s_${'x'.repeat(58)}`;
    expect(exposedName('s', 'x'.repeat(58))).toBe(longest);
    expect(exposedName('s', 'x'.repeat(59))).toBe(`${longest.slice(0, 55)}_${sha(`${longest}x`)}`);
  });

  test('suits every provider and any shorter limit', () => {
    const text = fc.string({ unit: 'binary', maxLength: 90, size: 'max' });
    const fits = fc.property(text, text, fc.integer({ min: 20, max: 64 }), (server, tool, limit) => {
      const name = exposedName(server, tool, limit);
      expect(name).toMatch(PROVIDER_NAME);
      expect(name.length).toBeLessThanOrEqual(limit);
      expect(name.startsWith(serverPrefix(server).slice(0, limit - 9))).toBe(true);
    });
    fc.assert(fits, SEEDED);
  });
});

describe('a collision', () => {
  test('between servers goes to the later in the file; the other keeps a suffix and a warning', () => {
    const catalog = catalogOf([source('my-api', ['get']), source('my_api', ['get'])]);
    expect(namesOf(catalog.exposed)).toEqual([suffixed('mcp_my_api_get'), 'mcp_my_api_get']);
    expect(catalog.find(catalog.exposed[0].name).server).toBe('my-api');
    expect(catalog.notesOf('my-api')[0].message).toContain('mcp_my_api_get belongs to “get” of my_api');
    expect(catalog.notesOf('my_api')).toEqual([]);
  });

  test('within a server goes to the later tool', () => {
    const catalog = catalogOf([source('s', ['a-b', 'a.b'])]);
    expect(namesOf(catalog.exposed)).toEqual([suffixed('mcp_s_a_b'), 'mcp_s_a_b']);
  });

  test('goes to a native tool over a utility tool', () => {
    const catalog = catalogOf([source('s', ['get_prompt'], { capabilities: { prompts: {} } })]);
    expect(catalog.find('mcp_s_get_prompt').utility).toBeNull();
    expect(catalog.findOriginal('s', 'get_prompt').utility).toBeNull();
    expect(catalog.exposed.at(-1)).toMatchObject({
      utility: 'get_prompt',
      name: suffixed('mcp_s_get_prompt'),
    });
  });

  test('with a built-in name skips the tool, with a warning', () => {
    const catalog = catalogOf([source('talaria', ['search-tools', 'call_tool', 'other'])]);
    expect(namesOf(catalog.exposed)).toEqual(['mcp_talaria_other']);
    expect(catalog.find('mcp_talaria_call_tool').withheld).toBe('reserved-name');
    expect(idsOf(catalog.notesOf('talaria'))).toEqual(['nameReserved', 'nameReserved']);
  });

  test('ends when one tool is filtered out, and the suffixed name still works', () => {
    const before = catalogOf([source('a-b', ['t']), source('a_b', ['t'])]);
    const after = catalogOf([source('a-b', ['t']), source('a_b', ['t'], { policy: { exclude: ['t'] } })]);
    expect(after.find('mcp_a_b_t').server).toBe('a-b');
    expect(after.find(before.exposed[0].name).server).toBe('a-b');
    expect(after.notesOf('a-b')).toEqual([]);
  });

  test('leaves both reachable when a third tool is named like the suffixed one', () => {
    const [{ name }] = catalogOf([source('s', ['a-b', 'a.b'])]).exposed;
    const catalog = catalogOf([source('s', ['a-b', 'a.b', name.replace('mcp_s_', '')])]);
    expect(new Set(namesOf(catalog.exposed)).size).toBe(3);
  });
});

describe('while a later server has not connected', () => {
  test('a name under its prefix reaches nobody', () => {
    const first = source('db', ['prod_drop', 'query']);
    const waiting = catalogOf([first, source('db-prod', null)]);
    const settled = catalogOf([first, source('db-prod', ['drop'])]);
    expect(waiting.find('mcp_db_prod_drop')).toBeUndefined();
    expect(namesOf(waiting.exposed)).toEqual(namesOf(settled.toolsOf('db')));
    expect(idsOf(waiting.notesOf('db'))).toEqual(['nameAwaited']);
  });

  test('nothing is renamed if its prefix is shorter, or it is disabled, or its toolset is off', () => {
    const first = source('a-b', ['t']);
    const catalogs = [
      catalogOf([first, source('a', null)]),
      catalogOf([first, { ...source('a_b', null), disabled: true }]),
      catalogOf([first, source('a_b', null)], { disabled: ['a_b'] }),
    ];
    for (const catalog of catalogs) expect(namesOf(catalog.exposed)).toEqual(['mcp_a_b_t']);
  });
});

describe('in any catalog', () => {
  // Few parts, so that most generated catalogs have collisions.
  const word = fc
    .array(fc.constantFrom('a', 'a', '-', '_', '.', '文', 'x'.repeat(40)), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join(''));
  const toolName = fc.oneof(word, word, fc.constantFrom('get_prompt', 'call-tool', '__proto__'));
  const server = fc
    .tuple(fc.oneof(word, fc.constant('talaria')), fc.uniqueArray(toolName), fc.array(toolName), fc.boolean())
    .map(([name, tools, exclude, prompts]) =>
      source(name, tools, { policy: { exclude }, capabilities: { prompts } }),
    );
  const servers = fc.uniqueArray(server, { selector: ({ name }) => name, maxLength: 6 });
  const identityOf = ({ server, definition, utility }) => JSON.stringify([server, definition.name, utility]);

  test('every tool has a valid name of its own, also when names are shortened', () => {
    const unique = fc.property(servers, (sources) => {
      const catalog = catalogOf(sources);
      const native = catalog.tools.filter((tool) => !tool.utility);
      expect(native).toHaveLength(sources.flatMap(({ offering }) => offering.tools).length);
      for (const tool of catalog.tools) {
        expect(tool.name).toMatch(PROVIDER_NAME);
        expect(catalog.find(tool.name)).toBe(tool);
      }
      expect(namesOf(catalog.exposed).filter((name) => BUILT_IN_NAMES.includes(name))).toEqual([]);
      expect(new Set(catalog.tools.map(({ name }) => shortenName(name, 24))).size).toBe(catalog.tools.length);
    });
    fc.assert(unique, SEEDED);
  });

  test('whoever connects first, a name moves only to a shorter prefix, and never without a warning', () => {
    let moves = 0;
    const stable = fc.property(servers, fc.array(fc.boolean(), { minLength: 6 }), (sources, isUp) => {
      const early = catalogOf(sources.map((each, at) => (isUp[at] ? each : { ...each, offering: null })));
      const settled = catalogOf(sources);
      for (const tool of early.exposed) {
        const owner = settled.find(tool.name);
        if (identityOf(owner) === identityOf(tool)) continue;
        moves++;
        expect(serverPrefix(owner.server).length).toBeLessThan(serverPrefix(tool.server).length);
        expect(idsOf(settled.notesOf(tool.server))).toContain('nameTaken');
      }
    });
    const shorterPrefix = [[source('a-a', ['a']), source('a', ['a.a'])], [true]];
    fc.assert(stable, { ...SEEDED, numRuns: 3000, examples: [shorterPrefix] });
    expect(moves).toBeGreaterThan(0);
  });
});

test('catalogs share the tools of a server that has not changed, and never its old names or rights', () => {
  const server = source('my-api', ['get']);
  const [alone] = catalogOf([server]).tools;
  const withRival = catalogOf([server, source('my_api', ['get'])]);
  expect(withRival.toolsOf('my-api')[0].name).not.toBe('mcp_my_api_get');
  expect(catalogOf([{ ...server }]).find('mcp_my_api_get')).toBe(alone);

  const withheld = (changes, lists) => catalogOf([{ ...server, ...changes }], lists).tools[0].withheld;
  expect(withheld({ held: new Set() })).toBeNull();
  expect(withheld({ held: new Set(['get']) })).toBe('held');
  expect(withheld({})).toBeNull();
  expect(withheld({}, { disabled: ['my-api'] })).toBe('toolset-off');
  expect(withheld({ policy: { ...server.policy, exclude: ['get'] } })).toBe('filtered');
});
