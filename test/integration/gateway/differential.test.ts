// One script, run against real servers directly and through each route. Only the documented renaming may differ.
import * as second from '@modelcontextprotocol/client';
import { StdioClientTransport as SecondStdio } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { bridgeCommand } from '../../support/bridge';
import { createMachine } from '../../support/cli';
import { everythingServer, systemMonitorServer } from '../../support/servers';

const INFO = { name: 'test', version: '1' };
const SERVERS = { everything: everythingServer(), monitor: systemMonitorServer() };
const UTILITY = /_(list_resources|read_resource|list_prompts|get_prompt)$/;
const CAPABILITIES = {
  sampling: {},
  elicitation: { form: {}, url: {} },
  extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } },
};
const clarify = () => ({ action: 'accept', content: { interpretation: 'snake' } });

const firstGeneration = {
  Stdio: StdioClientTransport,
  Http: StreamableHTTPClientTransport,
  create() {
    const client = new Client(INFO, { capabilities: { ...CAPABILITIES, tasks: { list: {}, cancel: {} } } });
    client.setRequestHandler(ElicitRequestSchema, clarify);
    return client;
  },
  async runTask(client, params) {
    const steps = [];
    for await (const step of client.experimental.tasks.callToolStream(params, undefined, { task: {} }))
      steps.push(step);
    expect(steps[0].type).toBe('taskCreated');
    return steps.at(-1).result;
  },
};

/** It has no tasks, so it cannot run the task tool directly. It must get the report that the first gets. */
const secondGeneration = (mode) => ({
  Stdio: SecondStdio,
  Http: second.StreamableHTTPClientTransport,
  create() {
    const client = new second.Client(INFO, { capabilities: CAPABILITIES, versionNegotiation: { mode } });
    client.setRequestHandler('elicitation/create', clarify);
    return client;
  },
  runTask: (client, params) => client.callTool(params),
});

const SDKS = {
  'SDK 1': firstGeneration,
  'SDK 2 on 2025-11-25': secondGeneration('legacy'),
  'SDK 2 on 2026-07-28': secondGeneration({ pin: '2026-07-28' }),
};

async function connect(sdk, transport) {
  const client = sdk.create();
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

/** What a result says, without the members that belong to a protocol version. */
const said = (result) => ({
  ...result,
  resultType: undefined,
  ttlMs: undefined,
  cacheScope: undefined,
  _meta: undefined,
});

const SCRIPTS = {
  everything: async ({ client, call, task, named }) => ({
    echo: await call('echo', { message: '你好\n' }),
    image: await call('get-tiny-image', {}),
    annotated: await call('get-annotated-message', { messageType: 'error', includeImage: true }),
    structured: await call('get-structured-content', { location: 'Chicago' }),
    links: await call('get-resource-links', { count: 2 }),
    invalid: await call('get-sum', { a: 'one' }),
    task: await task('simulate-research-query', { topic: 'python', ambiguous: true }),
    templates: (await client.listResourceTemplates()).resourceTemplates,
    prompt: said(await client.getPrompt({ name: named('args-prompt'), arguments: { city: 'Oslo' } })),
    completion: said(
      await client.complete({
        ref: { type: 'ref/prompt', name: named('completable-prompt') },
        argument: { name: 'department', value: 'E' },
      }),
    ),
  }),
  monitor: async ({ client, call }) => ({
    info: await call('get-system-info', {}),
    // As the App's view calls it: by its original name, on every route.
    polled: Object.keys(
      (await client.callTool({ name: 'poll-system-stats', arguments: {} })).structuredContent,
    ),
  }),
};

async function run(server, client, sdk, { prefixed = false, searches = false } = {}) {
  const named = (name) => (prefixed ? `mcp_${server}_${name.replaceAll('-', '_')}` : name);
  const paramsOf = (name, args) =>
    searches
      ? { name: 'mcp_talaria_call_tool', arguments: { name: named(name), arguments: args } }
      : { name: named(name), arguments: args };
  const call = async (name, args) => said(await client.callTool(paramsOf(name, args)));
  const task = async (name, args) => said(await sdk.runTask(client, paramsOf(name, args)));
  const { tools } = await client.listTools();
  const { resources } = await client.listResources();
  return {
    named,
    tools: tools.filter(({ name }) => !UTILITY.test(name)),
    instructions: client.getInstructions(),
    info: client.getServerVersion(),
    answers: {
      resources,
      read: said(await client.readResource({ uri: resources[0].uri })),
      ...(await SCRIPTS[server]({ client, call, task, named })),
    },
  };
}

const byName = (tools) => Object.fromEntries(tools.map(({ name, ...definition }) => [name, definition]));

/** An agent that knows no tasks is told that it need not ask for one. 2026-07-28 has no such member. */
function executionFor(sdk, execution) {
  if (sdk === SDKS['SDK 2 on 2026-07-28']) return undefined;
  return sdk !== firstGeneration && execution?.taskSupport === 'required'
    ? { taskSupport: 'optional' }
    : execution;
}

test.each(Object.keys(SERVERS))(
  '%s is the same through every route, for both SDK generations',
  async (server) => {
    const launch = { ...SERVERS[server], stderr: 'ignore' };
    const directly = await connect(firstGeneration, new StdioClientTransport(launch));
    const machine = createMachine({
      [server]: { ...SERVERS[server], supports_parallel_tool_calls: true, scope: 'session' },
    });
    const [direct, listing, searching] = await Promise.all([
      run(server, directly, firstGeneration),
      machine.json('agents', 'add', 'listing'),
      machine.json('agents', 'add', 'searching', '--mode', 'search'),
    ]);
    expect(JSON.stringify(direct.answers)).toMatch(server === 'monitor' ? /<html/ : /Clarification\W+snake/);
    const { url } = await machine.serve();

    const http =
      (path, { token }) =>
      (sdk) =>
        new sdk.Http(new URL(url + path), { requestInit: { headers: { authorization: `Bearer ${token}` } } });
    const bridge = (args) => (sdk) => new sdk.Stdio(bridgeCommand(machine.env, args));
    const routes = {
      '/mcp': { transport: http('', listing), prefixed: true },
      '/mcp/<server>': { transport: http(`/${server}`, listing) },
      bridge: { transport: bridge([]), prefixed: true },
      'bridge --server': { transport: bridge(['--server', server]) },
      search: { transport: http('', searching), prefixed: true, searches: true },
    };

    for (const [sdkName, sdk] of Object.entries(SDKS)) {
      const compare = async ([routeName, route]) => {
        const where = `${sdkName} through ${routeName}`;
        const client = await connect(sdk, route.transport(sdk));
        const { answers, tools, instructions, info, named } = await run(server, client, sdk, route);
        expect(answers, where).toEqual(direct.answers);
        if (route.searches) return;
        const renamed = direct.tools.map(({ name, execution, ...tool }) => ({
          ...tool,
          name: named(name),
          execution: executionFor(sdk, execution),
        }));
        expect(byName(tools), where).toEqual(byName(renamed));
        expect(instructions?.replace(/^# everything\n\n.*\n\n/, ''), where).toBe(direct.instructions);
        if (!route.prefixed) expect(info, where).toEqual(direct.info);
      };
      await Promise.all(Object.entries(routes).map(compare));
    }
  },
  180_000,
);
