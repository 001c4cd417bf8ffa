import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client as ClientV2 } from '@modelcontextprotocol/client';
import { StdioClientTransport as TransportV2 } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { CallToolResultSchema, ResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { discover } from '#core/catalog/listing/discover';
import { exportTools } from '#core/catalog/schemas/export';
import { utilityRequest, utilityResult } from '#core/catalog/utility';
import { Payload } from '#core/base/payload';
import { catalogOf, idsOf, namesOf, offering, source, tool } from '../support/catalog';
import { everythingServer, filesystemServer, fixture, memoryServer } from '../support/servers';

async function connect(entry, [SdkClient, Transport] = [Client, StdioClientTransport]) {
  const client = new SdkClient({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(new Transport({ ...entry, stderr: 'ignore' }));
  return client;
}

async function discovered(entry) {
  const client = await connect(entry);
  const capabilities = client.getServerCapabilities();
  const request = async (method, params) => ({
    result: Payload.of(await client.request({ method, params: params.value }, ResultSchema)),
  });
  const { lists, notes } = await discover({ capabilities, request }, new AbortController().signal);
  return { client, request, notes, offered: offering({ capabilities, ...lists }) };
}

test.each([
  ['everything', () => everythingServer()],
  ['filesystem', (folder) => filesystemServer(folder)],
  ['memory', (folder) => memoryServer(join(folder, 'memory.jsonl'))],
])('the %s server’s tools arrive unchanged, raise no alarm and export', async (name, entry) => {
  const folder = await mkdtemp(join(tmpdir(), 'talaria-catalog-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const { client, offered, notes } = await discovered(entry(folder));
  const catalog = catalogOf([{ ...source(name, null), offering: offered }]);

  expect(offered.tools.length).toBeGreaterThan(5);
  expect(offered.tools).toEqual((await client.listTools()).tools);
  expect([notes, catalog.notesOf(name), catalog.tools.flatMap((each) => each.findings)]).toEqual([
    [],
    [],
    [],
  ]);
  const parameters = exportTools(catalog.exposed, 'anthropic').map((each) => each.input_schema.properties);
  expect(parameters).toMatchObject(catalog.exposed.map((each) => each.definition.inputSchema.properties));
});

test.each([
  [{ nullCursor: true }, []],
  [{ repeatCursor: true }, ['list.looping']],
])('a paged list with %j is read whole', async (options, ids) => {
  const { offered, notes } = await discovered(
    fixture({ builtIns: false, toolCount: 25, pageSize: 4, ...options }),
  );
  expect([offered.tools.length, idsOf(notes)]).toEqual([25, ids]);
});

test('both SDKs’ clients accept sloppy tools once they are discovered', async () => {
  const output = (value) => ({ outputSchema: { type: 'object', properties: { value } } });
  const sloppy = [
    { inputSchema: {} },
    { inputSchema: undefined },
    { inputSchema: { type: ['object', 'null'], properties: null, required: null } },
    { inputSchema: { type: 'object', properties: { a: true, b: false, c: null }, required: ['a', 1] } },
    { inputSchema: { type: 'object', properties: [], required: true } },
    { description: 7, title: null, icons: [{}], _meta: [], execution: { taskSupport: 'maybe' } },
    { annotations: { readOnlyHint: 'yes', title: null } },
    { outputSchema: { type: 'array' } },
    output({ $ref: '#/$defs/gone' }),
    output({ type: 'string', pattern: '(?P<name>a)' }),
    output({ type: 'str' }),
    output({ type: 'object', required: true }),
  ].map((fields, at) => tool(`t${at}`, fields));
  const { client, offered } = await discovered(fixture({ builtIns: false, tools: sloppy }));
  await expect(client.listTools()).rejects.toThrow();

  for (const sdk of [undefined, [ClientV2, TransportV2]]) {
    const strict = await connect(fixture({ builtIns: false, tools: offered.tools }), sdk);
    expect(namesOf((await strict.listTools()).tools)).toEqual(namesOf(sloppy));
  }
});

test('utility tools turn a real server’s resources and prompts into valid results', async () => {
  const { request, offered } = await discovered(everythingServer());
  async function call(utility, args) {
    const { method, params } = utilityRequest(utility, args, offered);
    const { result } = await request(method, params);
    return CallToolResultSchema.parse(utilityResult(utility, result).value).content;
  }
  expect(await call('read_resource', { uri: offered.resources[0].uri })).toEqual([
    { type: 'text', text: expect.stringContaining('Everything Server') },
  ]);
  const prompt = await call('get_prompt', { name: 'args-prompt', arguments: { city: 'Oslo' } });
  expect(prompt.at(-1).text).toContain('Oslo');
});
