import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { bindGatewayPort } from '#node/host/gateway-port';
import { LIMITS } from '#shared/limits';
import { rpc, send, startGateway, textOf } from '../../support/gateway';
import { fixture } from '../../support/servers';

const statusOf = async (sending) => (await sending).resume().statusCode;

test('no token or a wrong one gets 401, and a foreign Host or Origin 403', async () => {
  const agent = await (await startGateway({})).initialize();
  const ping = (headers) => statusOf(agent.post(rpc(1, 'ping'), { headers }));
  for (const authorization of [undefined, 'Bearer wrong', 'Basic YTpi'])
    expect(await ping({ authorization })).toBe(401);
  for (const host of ['example.test', '127.0.0.1.example.test', 'localhost@example.test'])
    expect(await ping({ host })).toBe(403);
  for (const origin of ['https://example.test', 'null', 'http://localhost.example.test'])
    expect(await ping({ origin })).toBe(403);
  expect(await ping({ host: 'LocalHost:7411', origin: 'http://localhost:7411' })).toBe(200);
});

test('a malformed body gets the JSON-RPC error for its fault, and the session goes on', async () => {
  const agent = await (await startGateway({})).initialize();
  const faults = [
    ['{"jsonrpc":', -32700],
    ['', -32700],
    ['7', -32600],
    ['[]', -32600],
    ['{"id":1,"method":"ping"}', -32600],
    ['{"jsonrpc":"2.0","id":{},"method":"ping"}', -32600],
    ['{"jsonrpc":"2.0","id":1,"method":"ping","params":[]}', -32600],
  ];
  for (const [body, code] of faults) {
    const response = await agent.post(body);
    expect([body, response.statusCode, (await json(response)).error.code]).toEqual([body, 400, code]);
  }
  expect(await statusOf(agent.post('{}', { headers: { 'content-type': 'text/plain' } }))).toBe(415);
  expect((await agent.request('tools/call', { name: 7 })).error.code).toBe(-32602);
  for (const method of ['__proto__', 'tasks/update'])
    expect((await agent.request(method)).error.code).toBe(-32601);
  expect(
    await json(await agent.post(`\uFEFF${JSON.stringify(rpc('a', 'ping'), null, 2)}\r\n`)),
  ).toMatchObject({ id: 'a', result: {} });
});

test('an oversized body gets 413 before it has all been sent, with or without a length', async () => {
  const agent = await (await startGateway({})).initialize();
  for (const [length, bytes] of [
    [{ 'content-length': LIMITS.messageBytes + 1 }, 1],
    [{}, LIMITS.messageBytes + 1],
  ]) {
    const headers = { ...agent.headers, 'content-type': 'application/json', ...length };
    const sending = request(agent.url, { method: 'POST', headers }).on('error', () => {});
    sending.write(Buffer.alloc(bytes, ' '));
    const [response] = await once(sending, 'response');
    expect([response.statusCode, (await json(response)).error.message]).toEqual([
      413,
      expect.stringContaining('64 MiB'),
    ]);
    sending.destroy();
  }
  expect((await agent.request('ping')).result).toEqual({});
});

test('a session answers only to the token and the endpoint that opened it', async () => {
  const gateway = await startGateway({ one: fixture() });
  const agent = await gateway.initialize();
  const body = rpc(1, 'ping');
  const authorization = `Bearer ${await gateway.addAgent()}`;
  expect(await statusOf(agent.post(body, { headers: { authorization } }))).toBe(404);
  expect(await statusOf(send(gateway.urlOf('one'), { headers: agent.headers, body }))).toBe(404);
  expect(await statusOf(agent.post(body, { headers: { 'mcp-session-id': undefined } }))).toBe(400);
  expect(await statusOf(agent.post(body, { headers: { 'mcp-protocol-version': '1999-01-01' } }))).toBe(400);
  expect(await statusOf(send(agent.url, { method: 'DELETE', headers: agent.headers }))).toBe(200);
  expect(await statusOf(agent.post(body))).toBe(404);
});

test('toolsets and filters bind calls as well as lists, on both endpoints', async () => {
  const all = { resources: true, prompts: true };
  const gateway = await startGateway(
    {
      mine: fixture(all, { tools: { include: 'echo', resources: false, prompts: false } }),
      other: fixture(all),
      off: fixture(all),
    },
    { top: { tools: { disabled: ['mcp-off'] } } },
  );
  const token = await gateway.addAgent({ toolsets: ['mcp-mine', 'off'] });
  const [merged, mine, off] = await Promise.all(
    [undefined, 'mine', 'off'].map((server) => gateway.initialize({ token, server })),
  );
  expect(await Promise.all([merged, mine, off].map((agent) => agent.toolNames()))).toEqual([
    ['mcp_mine_echo'],
    ['echo'],
    [],
  ]);

  for (const agent of [merged, mine, off]) {
    expect((await agent.request('resources/list')).result.resources).toEqual([]);
    expect((await agent.request('prompts/list')).result.prompts).toEqual([]);
    for (const name of ['pid', 'mcp_mine_pid', 'mcp_other_echo', 'mcp_off_echo', 'read_resource'])
      expect((await agent.call(name)).error.code).toBe(-32602);
    for (const name of ['greet', 'mcp_mine_greet', 'mcp_other_greet', 'mcp_off_greet']) {
      expect((await agent.request('prompts/get', { name })).error.code).toBe(-32602);
      const completion = { ref: { type: 'ref/prompt', name }, argument: { name: 'name', value: '' } };
      expect((await agent.request('completion/complete', completion)).error.code).toBe(-32602);
    }
    for (const uri of ['', 'talaria://mine/', 'talaria://other/', 'talaria://off/'].map(
      (at) => `${at}fixture://greeting`,
    ))
      for (const method of ['resources/read', 'resources/subscribe'])
        expect((await agent.request(method, { uri })).error.code).toBe(-32002);
  }
  expect(
    (await (await gateway.visit({ token, server: 'other' })).request('initialize')).error.message,
  ).toContain("'other'");
  expect(textOf(await merged.call('mcp_mine_echo', { text: 'yes' }))).toBe('yes');
  expect((await gateway.stats('other')).calls).toEqual([]);
});

test('revoking a token ends its stream and cancels its call at once', async () => {
  const gateway = await startGateway({ one: fixture() });
  const agent = await gateway.initialize({ rights: { name: 'cursor' } });
  const { closed } = await agent.listen();
  const hanging = agent.call('mcp_one_hang');
  await expect.poll(() => gateway.running('one')).toBe(1);
  await gateway.core.agents.renew('cursor');
  expect((await hanging).error.message).toContain('revoked');
  await closed;
  expect(await statusOf(agent.post(rpc(9, 'ping')))).toBe(401);
  expect((await gateway.stats('one')).cancellations).toMatchObject([{ name: 'hang' }]);
});

test('taking a toolset away cancels the calls on it and announces the new list to that agent alone', async () => {
  const gateway = await startGateway({ one: fixture() });
  const [agent, other] = [
    await gateway.initialize({ rights: { name: 'cursor' } }),
    await gateway.initialize(),
  ];
  await Promise.all([agent.listen(), other.listen()]);
  const hanging = agent.call('mcp_one_hang');
  await expect.poll(() => gateway.running('one')).toBe(1);
  await gateway.core.agents.update('cursor', { toolsets: [] });
  expect((await hanging).result.isError).toBe(true);
  await agent.firstOf('notifications/tools/list_changed');
  expect(await agent.toolNames()).toEqual([]);
  expect(other.heard).toEqual([]);
});

test('a taken port is a state that names the port', async () => {
  const port = Number(new URL((await startGateway({})).urlOf()).port);
  const { view } = await bindGatewayPort(port, () => {});
  expect(view).toMatchObject({ state: 'failed', error: { message: expect.stringContaining(`${port}`) } });
});
