import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { FakeClock } from '../../support/fake-clock';
import { envelope, STATELESS, startGateway, textOf } from '../../support/gateway';
import { fixture } from '../../support/servers';

const statelessServer = {
  command: process.execPath,
  args: [fileURLToPath(new URL('../../fixtures/stateless-server.mjs', import.meta.url))],
};
const CAN_ANSWER = { capabilities: { elicitation: { form: {} } } };
const inputResponses = { sure: { action: 'accept', content: {} } };

test('a result gains or loses only the members of the other era', async () => {
  const gateway = await startGateway({ old: fixture({ resources: true }), new: statelessServer });
  const [stateless, legacy] = [await gateway.visit(), await gateway.initialize()];
  const content = [{ type: 'text', text: 'hi' }];
  expect((await legacy.call('mcp_new_echo', { text: 'hi' })).result).toEqual({ content });
  expect(Object.keys((await legacy.request('resources/read', { uri: 'note://one' })).result)).toEqual([
    'contents',
  ]);
  const echoed = await stateless.stateless('tools/call', { name: 'mcp_old_echo', arguments: { text: 'hi' } });
  expect(echoed.result).toEqual({ resultType: 'complete', content });
  const read = await stateless.stateless('resources/read', { uri: 'fixture://greeting' });
  expect(read.result).toMatchObject({ ttlMs: 0, cacheScope: 'private' });
  expect((await stateless.stateless('resources/read', { uri: 'fixture://none' })).error.code).toBe(-32602);
});

test('a question that waits for its agent holds up no other call, and its state works once, for that agent and tool', async () => {
  const gateway = await startGateway({ new: statelessServer });
  const [agent, other] = [await gateway.visit(), await gateway.visit()];
  const name = 'mcp_new_confirm';
  const { requestState, inputRequests } = (await agent.stateless('tools/call', { name }, CAN_ANSWER)).result;
  expect(Object.keys(inputRequests)).toEqual(['sure']);
  expect(
    textOf(await other.stateless('tools/call', { name: 'mcp_new_echo', arguments: { text: 'free' } })),
  ).toBe('free');

  const retry = (who, changes) =>
    who.stateless('tools/call', { name, requestState, inputResponses, ...changes }, CAN_ANSWER);
  expect((await retry(other)).error.code).toBe(-32602);
  expect((await retry(agent, { name: 'mcp_new_echo' })).error.code).toBe(-32602);
  const askedAgain = (await retry(agent, { inputResponses: { sure: 5 } })).result;
  expect(askedAgain.inputRequests).toEqual(inputRequests);
  expect((await retry(agent)).error.code).toBe(-32602);
  expect(textOf(await retry(agent, { requestState: askedAgain.requestState }))).toBe('accept');
});

test('responses sent ahead do not get round a server’s limits', async () => {
  const gateway = await startGateway({ new: { ...statelessServer, elicitation: { enabled: false } } });
  const answer = await (
    await gateway.visit()
  ).stateless('tools/call', { name: 'mcp_new_confirm', inputResponses }, CAN_ANSWER);
  expect(JSON.stringify(answer)).toMatch(/elicitation|decline/);
  expect(JSON.stringify(answer)).not.toContain('accept');
});

test('a call whose agent never comes back is cancelled', async () => {
  const clock = new FakeClock();
  const gateway = await startGateway({ old: fixture() }, { clock });
  const params = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
  const call = { name: 'mcp_old_ask', arguments: { method: 'elicitation/create', params } };
  let answer;
  void (await gateway.visit()).stateless('tools/call', call, CAN_ANSWER).then((given) => (answer = given));
  await expect.poll(() => clock.advance(0).then(() => answer?.result.resultType)).toBe('input_required');
  await clock.advance(599_000);
  expect(gateway.running('old')).toBe(1);
  await clock.advance(1000);
  expect((await gateway.stats('old')).cancellations).toMatchObject([{ name: 'ask' }]);
});

test('a question that its agent abandons holds an older server only for the entry’s elicitation timeout', async () => {
  const gateway = await startGateway({ old: fixture({}, { elicitation: { timeout: 2 } }) });
  const params = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
  const call = { name: 'mcp_old_ask', arguments: { method: 'elicitation/create', params } };
  const { result } = await (await gateway.visit()).stateless('tools/call', call, CAN_ANSWER);
  expect(result.resultType).toBe('input_required');
  expect(textOf(await (await gateway.initialize()).call('mcp_old_echo', { text: 'free' }))).toBe('free');
});

test('an answer that comes after the server was stopped as idle starts it again', async () => {
  const gateway = await startGateway({ new: { ...statelessServer, idle_timeout_seconds: 0.3 } });
  const [agent, name] = [await gateway.visit(), 'mcp_new_confirm'];
  const { requestState } = (await agent.stateless('tools/call', { name }, CAN_ANSWER)).result;
  await expect.poll(() => gateway.core.fleet.get('new').status.state).toBe('idle');
  const answer = await agent.stateless('tools/call', { name, requestState, inputResponses }, CAN_ANSWER);
  expect(textOf(answer)).toBe('accept');
});

test('headers that do not repeat the body are refused', async () => {
  const agent = await (await startGateway({ new: statelessServer })).visit({ server: 'new' });
  const params = { name: 'route', arguments: { region: 'north' }, _meta: envelope() };
  const good = {
    'mcp-protocol-version': STATELESS,
    'mcp-method': 'tools/call',
    'mcp-name': 'route',
    'mcp-param-region': '=?base64?bm9ydGg=?=',
  };
  const call = (changes) => agent.request('tools/call', params, { headers: { ...good, ...changes } });
  expect(textOf(await call())).toBe('north');
  for (const header of Object.keys(good))
    for (const value of [undefined, 'other'])
      expect((await call({ [header]: value })).error).toMatchObject({
        code: -32020,
        message: expect.stringContaining(header),
      });
  expect((await call({ 'mcp-param-region': '=?base64?bm9ydGg?=' })).error.code).toBe(-32020);
});

test('a log line reaches a request only at the level that the request named', async () => {
  const gateway = await startGateway({ old: fixture() });
  const agent = await gateway.visit({ server: 'old' });
  for (const level of [undefined, 'error', 'info']) {
    const args = { method: 'notifications/message', params: { level: 'info', data: `${level}` } };
    await agent.stateless(
      'tools/call',
      { name: 'notify', arguments: args },
      { meta: { 'io.modelcontextprotocol/logLevel': level } },
    );
  }
  expect(agent.heardOf('notifications/message').map(({ params }) => params.data)).toEqual(['info']);
});
