import { expect, test } from 'vitest';
import { eventually } from '../support/cli';
import { runHost } from '../support/host';
import { fixture } from '../support/servers';

const offering = { resources: true, prompts: true };
const read = (uri: string) => ({
  name: 'one',
  feature: 'resources',
  method: 'resources/read',
  params: { uri },
});

test('a resource is read on the call path, which starts its server and records it', async () => {
  const { client, reaches, events } = await runHost({ one: fixture(offering, { lazy: true }) });
  await eventually(async () => expect(await client.call('servers.describe', { name: 'one' })).not.toBeNull());
  await reaches('one', 'idle');
  const { json } = await client.call('servers.request', read('fixture://greeting'));
  expect(JSON.parse(json).contents).toMatchObject([{ text: 'Hello from the fixture' }]);
  const missing = await client.call('servers.request', read('fixture://gone'));
  expect([missing.outcome, JSON.parse(missing.json).error.code]).toEqual(['error', -32002]);
  expect(await events('one', 'call')).toMatchObject([{ tool: 'resources/read' }, { tool: 'resources/read' }]);
});

test('turning resources off ends a subscription, and a read then names the key', async () => {
  const { client, machine, reaches, call } = await runHost({ one: fixture(offering) });
  await reaches('one', 'connected');
  const subscriptions = async () => (await call('mcp_one_stats')).structuredContent.subscriptions;
  const watching = client.call('resources.watch', { name: 'one', uri: 'fixture://greeting' });
  await eventually(async () => expect(await subscriptions()).toEqual(['fixture://greeting']));
  machine.writeConfig({ one: fixture(offering, { tools: { resources: false } }) });
  await watching;
  await eventually(async () => expect(await subscriptions()).toEqual([]));
  await expect(client.call('servers.request', read('fixture://greeting'))).rejects.toThrow('tools.resources');
});
