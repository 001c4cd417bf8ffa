import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { createMachine } from '../../support/cli';
import { envelope, RawAgent, rpc, startGateway, STATELESS } from '../../support/gateway';
import { answerJson, LEGACY_GREETING, openStream, serve } from '../../support/http-servers';

// Everything here is text, since the test's own `JSON.parse` would round what it looks for.
const FIELD = '{"type":"integer","enum":[9007199254740993,-9223372036854775807]}';
const SCHEMA = `{"type":"object","properties":{"id":${FIELD}}}`;
const TOOLS = `{"tools":[{"name":"find","description":"Finds a row","inputSchema":${SCHEMA},"outputSchema":${SCHEMA}}]}`;
const VALUES = '{"id":9007199254740993}';
const QUESTIONS = {
  'sampling/createMessage': {
    params: `{"maxTokens":9,"messages":[{"role":"user","content":{"type":"text","text":"Hi"}}],"tools":[{"name":"look","inputSchema":${SCHEMA}}]}`,
    result: `{"role":"assistant","model":"m","stopReason":"toolUse","content":[{"type":"tool_use","id":"a","name":"look","input":${VALUES}}]}`,
  },
  'elicitation/create': {
    params: `{"message":"Which?","requestedSchema":${SCHEMA}}`,
    result: `{"action":"accept","content":${VALUES}}`,
  },
};

/** Its tool puts the question named by `ask`, and ends once that is answered. */
function startServer(era = 'legacy') {
  let finishCall;
  return serve(({ verb, message }, response) => {
    if (verb !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = message;
    const answer = (result) => `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
    const send = (result) =>
      response.writeHead(200, { 'content-type': 'application/json' }).end(answer(result));
    const capabilities = { tools: {} };
    if (method === 'initialize')
      return send(JSON.stringify({ ...LEGACY_GREETING, protocolVersion: '2025-11-25', capabilities }));
    if (method === 'server/discover' && era === 'stateless')
      return send(JSON.stringify({ supportedVersions: [STATELESS], capabilities }));
    if (method === 'tools/list') return send(TOOLS);
    if (method === 'tools/call') {
      const { ask } = params.arguments;
      const question = `"method":"${ask}","params":${QUESTIONS[ask].params}`;
      if (params.inputResponses) return send('{"content":[]}');
      if (era === 'stateless')
        return send(`{"resultType":"input_required","inputRequests":{"q":{${question}}}}`);
      finishCall = () => response.end(`data: ${answer('{"content":[]}')}\n\n`);
      return openStream(response).write(`data: {"jsonrpc":"2.0","id":"q",${question}}\n\n`);
    }
    if (id === 'q') finishCall();
    if (method && id !== undefined)
      return answerJson(response, id, { error: { code: -32601, message: 'No' } });
    return response.writeHead(202).end();
  });
}

test('a tool’s integers reach agents on every route, also from the stored listing with the server gone', async () => {
  const server = await startServer();
  const machine = createMachine({ rows: { url: server.url, lazy: true } });
  const { token } = await machine.json('agents', 'add', 'all');
  const searcher = await machine.json('agents', 'add', 'searcher', '--mode', 'search');
  const clientInfo = { name: 'test', version: '1' };

  async function check({ url }) {
    const search = { name: 'mcp_talaria_search_tools', arguments: { query: 'find a row' } };
    for (const [agent, request] of [
      [new RawAgent(url, token), rpc(9, 'tools/list')],
      [new RawAgent(`${url}/rows`, token), rpc(9, 'tools/list')],
      [new RawAgent(url, searcher.token), rpc(9, 'tools/call', search)],
    ]) {
      await agent.request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
      const answer = await text(await agent.post(request));
      expect(answer).toContain(`"inputSchema":${SCHEMA}`);
      expect(answer).toContain(`"outputSchema":${SCHEMA}`);
      expect(answer).not.toMatch(/longIntegers|9007199254740992/);
    }
  }

  const first = await machine.serve();
  await check(first);
  await first.stop();
  await server.stop();
  await check(await machine.serve());
});

describe.each(['legacy', 'stateless'])('a %s server', (era) => {
  const capabilities = { sampling: { tools: {} }, elicitation: {} };

  async function attach() {
    const server = await startServer(era);
    const { socket } = await (
      await startGateway({ rows: { url: server.url } })
    ).openStream({ server: 'rows' });
    const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
    async function exchange(message) {
      socket.write(`${typeof message === 'string' ? message : JSON.stringify(message)}\n`);
      return (await lines.next()).value;
    }
    return { exchange, lastHeard: () => server.requests.findLast(({ verb }) => verb === 'POST').body };
  }

  test.each(Object.keys(QUESTIONS))('and a legacy agent keep them in %s', async (ask) => {
    const { exchange, lastHeard } = await attach();
    await exchange(rpc(1, 'initialize', { protocolVersion: '2025-11-25', capabilities }));
    const question = await exchange(rpc(2, 'tools/call', { name: 'find', arguments: { ask } }));
    expect(question).toContain(FIELD);
    await exchange(
      `{"jsonrpc":"2.0","id":${JSON.stringify(JSON.parse(question).id)},"result":${QUESTIONS[ask].result}}`,
    );
    expect(lastHeard()).toContain(VALUES);
  });

  test.each(Object.keys(QUESTIONS))('and a stateless agent keep them in %s', async (ask) => {
    const { exchange, lastHeard } = await attach();
    const call = { name: 'find', arguments: { ask }, _meta: envelope(capabilities) };
    const question = await exchange(rpc(1, 'tools/call', call));
    expect(question).toContain(FIELD);
    const { inputRequests, requestState } = JSON.parse(question).result;
    const inputResponses = { [Object.keys(inputRequests)[0]]: 'RESULT' };
    const retry = JSON.stringify(rpc(2, 'tools/call', { ...call, requestState, inputResponses }));
    await exchange(retry.replace('"RESULT"', QUESTIONS[ask].result));
    expect(lastHeard()).toContain(VALUES);
  });
});
