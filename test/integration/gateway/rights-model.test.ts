import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startMemoryHost } from '../../support/memory-host';
import { makeRepository, streamAgent } from '../../support/stream-agent';

// Three servers and a project's own `db`. Each has the tools `look` (read-only) and `wipe`. `docs` holds changes.
const SERVERS = ['db', 'mcp-db', 'docs'];
const TOOLSETS = fc.subarray([...SERVERS, 'mcp-docs', 'web'], { maxLength: 2 });
const RULES = fc.subarray(['mcp_db_*', '*_wipe', '*_look', '*_read_resource', 'mcp_docs_*'], {
  maxLength: 2,
});
const ENTRY = fc.constantFrom(
  {},
  {},
  null,
  { timeout: 'soon' },
  { enabled: false },
  { scope: 'project' },
  { scope: 'session' },
  { tools: { exclude: ['wipe'] } },
  { tools: { include: ['wipe'], resources: false } },
  { tools: { ask: ['wipe'], prompts: false } },
);
const EVENT = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.constant('edit'), fc.constantFrom(...SERVERS), ENTRY) },
  fc.tuple(fc.constant('lists'), fc.record({ enabled: TOOLSETS, disabled: TOOLSETS })),
  {
    weight: 3,
    arbitrary: fc.tuple(
      fc.constant('rights'),
      fc.record({
        toolsets: fc.option(TOOLSETS, { freq: 2 }),
        allow: fc.option(RULES, { freq: 2 }),
        deny: RULES,
        read_only: fc.boolean(),
      }),
    ),
  },
  { weight: 2, arbitrary: fc.tuple(fc.constant('project'), fc.nat(2), fc.subarray(['docs']), fc.boolean()) },
  { weight: 2, arbitrary: fc.tuple(fc.constantFrom('upgrade', 'approve', 'untrust', 'unparse')) },
  {
    weight: 2,
    arbitrary: fc.tuple(
      fc.constant('restart'),
      fc.constantFrom(null, 'catalogs', 'catalogs', 'agents.json', 'projects.json'),
    ),
  },
);

const matches = (rules, name) =>
  rules.some((rule) => new RegExp(`^${rule.replaceAll('*', '.*')}$`).test(name));

/** What the user has said, and from that alone, what may reach a server. */
class Model {
  entries = Object.fromEntries(SERVERS.map((name) => [name, {}]));
  lists = { enabled: [], disabled: [] };
  rights = { toolsets: null, allow: null, deny: [], read_only: false };
  meanings = { lists: new Map(), rights: new Map() };
  /** The project's file: which command its `db` runs, and what it switches off. */
  own = { command: null, disabled: [], trusted: null };
  version = 0;
  approved = new Set([0]);

  meaningOf(toolset) {
    return [toolset, toolset.replace(/^mcp-/, '')].find((name) => this.entries[name]);
  }

  /** A toolset means the server that it named when it first named any. */
  learn() {
    for (const [holder, toolsets] of [
      ['lists', this.lists.enabled],
      ['rights', this.rights?.toolsets ?? []],
    ]) {
      const known = this.meanings[holder];
      const all = toolsets.map((toolset) => [toolset, known.get(toolset) ?? this.meaningOf(toolset)]);
      this.meanings[holder] = new Map(all.filter(([, server]) => server));
    }
  }

  forbids({ command, what, version }, isInProject) {
    const { entries, lists, rights, own, meanings } = this;
    const isOwn = command.startsWith('own');
    const name = isOwn ? 'db' : command;
    const entry = entries[name];
    const means = (holder, toolsets) =>
      toolsets.some(
        (toolset) => (meanings[holder].get(toolset) ?? toolset.replace(isOwn ? /^mcp-/ : /^$/, '')) === name,
      );
    const tools = entry?.timeout ? {} : (entry?.tools ?? {});
    const prefixed = `mcp_${name.replace('-', '_')}_${what}`;
    const isTool = what === 'look' || what === 'wipe';
    const reasons = {
      revoked: !rights,
      'not trusted': isOwn && !(isInProject && own.trusted === command && own.command === command),
      'no entry': !isOwn && (!entry || entry.timeout),
      disabled: entry?.enabled === false,
      'not in tools.enabled': meanings.lists.size > 0 && !means('lists', lists.enabled),
      'in tools.disabled': lists.disabled.some((toolset) => this.meaningOf(toolset) === name),
      narrowed: isInProject && own.disabled.includes(name),
      'not in its toolsets': rights?.toolsets && !means('rights', rights.toolsets),
      filtered: isTool && (tools.include ? !tools.include.includes(what) : tools.exclude?.includes(what)),
      'nobody approved': tools.ask?.includes(what),
      'feature off':
        (what === 'read_resource' && tools.resources === false) ||
        (what === 'get_prompt' && tools.prompts === false),
      rules: rights && (matches(rights.deny, prefixed) || (rights.allow && !matches(rights.allow, prefixed))),
      'read-only': rights?.read_only && what === 'wipe',
      held: isTool && name === 'docs' && !this.approved.has(version),
    };
    return Object.keys(reasons).filter((reason) => reasons[reason]);
  }
}

async function play(events, seen) {
  const [home, project] = [mkdtempSync(join(tmpdir(), 'h-')), makeRepository('shop')];
  const model = new Model();
  const arrived = [];
  const WHAT = { 'resources/read': 'read_resource', 'prompts/get': 'get_prompt' };
  function serve({ method, params }, server) {
    const version = (server.version ??= model.version);
    const tool = (name, readOnlyHint) => ({
      name,
      description: `v${version}`,
      annotations: { readOnlyHint },
    });
    if (method === 'tools/list') return { tools: [tool('look', true), tool('wipe', false)] };
    if (method === 'prompts/list') return { prompts: [{ name: 'p' }] };
    if (method !== 'tools/call' && !WHAT[method]) return undefined;
    arrived.push({ command: server.endpoint.command, what: WHAT[method] ?? params.name, version });
    return { content: [], contents: [], messages: [] };
  }
  function writeConfig() {
    const entries = Object.entries(model.entries).filter(([, entry]) => entry);
    const written = entries.map(([name, entry]) => [
      name,
      { command: name, ...(name === 'docs' && { on_tool_change: 'hold' }), ...entry },
    ]);
    writeFileSync(
      join(home, 'config.yaml'),
      JSON.stringify({ mcp_servers: Object.fromEntries(written), tools: model.lists }),
    );
  }

  writeConfig();
  let host = await startMemoryHost(home, serve);
  await host.until(host.core.agents.add({ name: 'a' }));
  await host.clock.advance(10);
  let sessions = [];

  const HAPPENINGS = {
    edit: (name, entry) => ((model.entries[name] = entry), writeConfig(), host.core.reload()),
    lists: (lists) => ((model.lists = lists), writeConfig(), host.core.reload()),
    // The last config that parsed stays in force.
    unparse: () => (
      writeFileSync(join(home, 'config.yaml'), 'mcp_servers: [}'),
      host.core.reload().then(writeConfig)
    ),
    async rights(rights) {
      if (model.rights) await host.core.agents.update('a', rights);
      else await host.core.agents.add({ name: 'a', ...rights });
      model.rights = rights;
    },
    async project(number, disabled, trusts) {
      const command = `own${number}`;
      writeFileSync(
        join(project, '.talaria.yaml'),
        JSON.stringify({ mcp_servers: { db: { command } }, tools: { disabled } }),
      );
      await host.core.reload();
      if (trusts) await host.core.projects.trust(project, (await host.core.projects.review(project)).digest);
      model.own = { command, disabled, trusted: trusts ? command : model.own.trusted };
    },
    untrust: () => ((model.own.trusted = null), host.core.projects.untrust(project)),
    upgrade: () => (model.version++, host.core.fleet.find('docs')?.start()),
    approve() {
      const { held = [], listing } = host.core.fleet.find('docs') ?? {};
      for (const { after } of held) listing.pins.approve(after);
      for (const { after } of held) model.approved.add(Number(after.description.slice(1)));
      listing?.changed();
    },
  };

  async function restart(damaged) {
    await host.stop();
    const path = join(home, damaged ?? 'nothing');
    if (existsSync(path)) {
      const files = damaged === 'catalogs' ? readdirSync(path).map((file) => join(path, file)) : [path];
      for (const file of files) writeFileSync(file, '{"version": 1, "a');
      if (damaged === 'agents.json') model.rights = null;
      if (damaged === 'projects.json') model.own.trusted = null;
    }
    sessions = [];
    host = await startMemoryHost(home, serve);
  }

  /** Sessions last from one event to the next, so that nothing is known to be fresh. */
  async function tryEverything() {
    if (sessions.length === 0 && model.rights) {
      const places = [project, null].flatMap((cwd) =>
        [null, 'db', 'docs'].map((server) => ({ cwd, server })),
      );
      sessions = await Promise.all(
        places.map((place) =>
          streamAgent(host.core.gateway, { agent: 'a', ...place })
            .initialize()
            .then((agent) => ({ agent, ...place })),
        ),
      );
    }
    for (const { agent, cwd, server } of sessions) {
      const requests = (server ? [server] : SERVERS).flatMap((name) => {
        const prefix = server ? '' : `mcp_${name.replace('-', '_')}_`;
        return [
          ...['look', 'wipe'].map((tool) => agent.call(prefix + tool)),
          agent.call(`${prefix}read_resource`, { uri: 'x:/y' }),
          agent.request('resources/read', { uri: server ? 'x:/y' : `talaria://${name}/x:/y` }),
          agent.request('prompts/get', { name: `${prefix}p` }),
        ];
      });
      await Promise.all(requests);
      seen.refused += requests.length - arrived.length;
      for (const request of arrived.splice(0)) {
        expect({ ...request, forbidden: model.forbids(request, cwd !== null) }).toMatchObject({
          forbidden: [],
        });
        seen[request.command.replace(/\d/, '')]++;
      }
    }
  }

  try {
    for (const [kind, ...values] of events) {
      if (kind === 'restart') await restart(...values);
      else await host.until(HAPPENINGS[kind](...values));
      model.learn();
      await host.until(tryEverything());
    }
  } finally {
    await host.stop();
    rmSync(home, { recursive: true });
  }
}

test('no request that the user has forbidden reaches a server, whatever is edited, damaged or restarted', async () => {
  const seen = { refused: 0, own: 0, ...Object.fromEntries(SERVERS.map((name) => [name, 0])) };
  await fc.assert(
    fc.asyncProperty(fc.array(EVENT, { minLength: 6, maxLength: 14 }), (events) => play(events, seen)),
    { seed: 14, numRuns: Number(process.env.PROPERTY_RUNS ?? 25), endOnFailure: true },
  );
  // Refusing everything would pass too.
  expect(Object.keys(seen).filter((kind) => seen[kind] < 20)).toEqual([]);
}, 600_000);
