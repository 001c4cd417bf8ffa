import { fileURLToPath } from 'node:url';
import * as second from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { startGateway, textOf } from '../../support/gateway';
import { everythingServer, fixture } from '../../support/servers';

const INFO = { name: 'test', version: '1' };
const statelessServer = {
  command: process.execPath,
  args: [fileURLToPath(new URL('../../fixtures/stateless-server.mjs', import.meta.url))],
};

async function connected(client, transport) {
  client.heard = [];
  client.fallbackNotificationHandler = async (notification) => void client.heard.push(notification);
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

const firstGeneration = (Transport) => ({
  create: (capabilities) => new Client(INFO, { capabilities }),
  Transport,
  call: (client, params, options) => client.callTool(params, undefined, options),
  watch: (client, uri) => client.subscribeResource({ uri }),
  onElicit: (client, handler) => client.setRequestHandler(ElicitRequestSchema, handler),
});

const secondGeneration = (mode) => ({
  create: (capabilities) => new second.Client(INFO, { capabilities, versionNegotiation: { mode } }),
  Transport: second.StreamableHTTPClientTransport,
  call: (client, params, options) => client.callTool(params, options),
  watch: (client, uri) =>
    mode === 'legacy'
      ? client.subscribeResource({ uri })
      : client.listen({ resourceSubscriptions: [uri], toolsListChanged: true }),
  onElicit: (client, handler) => client.setRequestHandler('elicitation/create', handler),
});

const KINDS = Object.entries({
  'SDK 1 over streamable HTTP': firstGeneration(StreamableHTTPClientTransport),
  'SDK 1 over HTTP+SSE': firstGeneration(SSEClientTransport),
  'SDK 2 on 2025-11-25': secondGeneration('legacy'),
  'SDK 2 on 2026-07-28': secondGeneration({ pin: '2026-07-28' }),
});

async function join(gateway, { create, Transport }, server, capabilities = {}) {
  const requestInit = { headers: { authorization: `Bearer ${await gateway.addAgent()}` } };
  return connected(create(capabilities), new Transport(new URL(gateway.urlOf(server)), { requestInit }));
}

async function tour(client, { call }) {
  const { resources } = await client.listResources();
  const ref = { type: 'ref/prompt', name: 'completable-prompt' };
  const progress = [];
  const tool = async (name, args, options) => {
    const { content, structuredContent } = await call(client, { name, arguments: args }, options);
    return { content, structuredContent };
  };
  return {
    instructions: client.getInstructions(),
    text: await tool('echo', { message: '你好\n' }),
    image: await tool('get-tiny-image', {}),
    structured: await tool('get-structured-content', { location: 'Chicago' }),
    slow: await tool(
      'trigger-long-running-operation',
      { duration: 0.6, steps: 3 },
      { onprogress: (step) => progress.push(step) },
    ),
    // The SDK drops a last step that arrives together with the answer.
    progress: progress[0],
    resources,
    templates: (await client.listResourceTemplates()).resourceTemplates,
    read: (await client.readResource({ uri: resources[0].uri })).contents,
    prompts: (await client.listPrompts()).prompts,
    prompt: (await client.getPrompt({ name: 'args-prompt', arguments: { city: 'Oslo' } })).messages,
    completion: (await client.complete({ ref, argument: { name: 'department', value: 'E' } })).completion,
  };
}

test('clients of both SDK generations get from the reference server what a direct connection gets', async () => {
  const gateway = await startGateway({ everything: everythingServer() });
  const direct = await connected(
    new Client(INFO),
    new StdioClientTransport({ ...everythingServer(), stderr: 'ignore' }),
  );
  const expected = await tour(direct, KINDS[0][1]);
  expect(expected.progress).toEqual({ progress: 1, total: 3 });
  for (const [name, kind] of KINDS) {
    const client = await join(gateway, kind, 'everything');
    expect(await tour(client, kind), name).toEqual(expected);
    expect((await client.listTools()).tools.map((tool) => tool.name)).toContain('get-tiny-image');
  }
});

test.each(KINDS)(
  '%s reaches servers of both eras, is asked their questions and hears their changes',
  async (_, kind) => {
    const gateway = await startGateway({ old: fixture({ resources: true }), new: statelessServer });
    const client = await join(gateway, kind, undefined, { elicitation: { form: {} } });
    const call = (name, args = {}) => kind.call(client, { name, arguments: args });
    kind.onElicit(client, () => ({ action: 'accept', content: {} }));

    expect(textOf(await call('mcp_new_confirm'))).toBe('accept');
    const params = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
    const asked = await call('mcp_old_ask', { method: 'elicitation/create', params });
    expect(asked.structuredContent.result.action).toBe('accept');
    await client.listTools();
    expect(textOf(await call('mcp_new_route', { region: '北方' }))).toBe('北方');

    await kind.watch(client, 'note://one');
    await kind.watch(client, 'fixture://greeting');
    await call('mcp_new_touch', { uri: 'note://one' });
    await call('mcp_old_notify', {
      method: 'notifications/resources/updated',
      params: { uri: 'fixture://greeting' },
    });
    await call('mcp_new_add_tool', { name: 'fresh' });
    await expect
      .poll(() => client.heard.map(({ method, params }) => params?.uri ?? method))
      .toEqual(
        expect.arrayContaining(['note://one', 'fixture://greeting', 'notifications/tools/list_changed']),
      );
    expect(textOf(await call('mcp_new_fresh'))).toBe('fresh');
  },
);
