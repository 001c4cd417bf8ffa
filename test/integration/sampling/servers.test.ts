import { fileURLToPath } from 'node:url';
import * as second from '@modelcontextprotocol/client';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { startGateway } from '../../support/gateway';
import { runHost } from '../../support/host';
import { MODEL_KEY, startProvider } from '../../support/model-provider';
import { HELLO, text } from '../../support/sampling';
import { everythingServer, fixture } from '../../support/servers';

const poet = {
  command: process.execPath,
  args: [fileURLToPath(new URL('../../fixtures/sampling-server.mjs', import.meta.url))],
};
const SAMPLE = { method: 'sampling/createMessage', params: HELLO };

test('a real server’s 50 concurrent requests are cut to 10, and reconnecting does not reset the window', async () => {
  const provider = await startProvider();
  const lab = fixture({}, { supports_parallel_tool_calls: true });
  const { call, reaches, view, client, machine } = await runHost(
    stringify({ model: provider.block(), mcp_servers: { lab } }),
  );
  await reaches('lab', 'connected');
  await Promise.all(Array.from({ length: 50 }, () => call('mcp_lab_ask', SAMPLE)));
  expect(provider.requests).toHaveLength(10);

  await client.call('servers.restart', { name: 'lab' });
  expect((await call('mcp_lab_ask', SAMPLE)).text).toContain('rate limit reached');
  expect((await view('lab')).sampling).toMatchObject({ used: 10, max_rpm: 10, refusals_today: { rate: 41 } });
  expect((await machine.status('lab')).sampling).toMatchObject({ max_rpm: 10, tokens_today: 300 });
}, 120_000);

test('a provider’s failures reach servers of both eras scrubbed, and never trip the breaker', async () => {
  const provider = await startProvider();
  const mcp_servers = { everything: everythingServer(), poet };
  const { call, reaches, view } = await runHost(stringify({ model: provider.block(), mcp_servers }));
  await Promise.all([reaches('everything', 'connected'), reaches('poet', 'connected')]);
  for (const status of [401, 429, 500, 500]) {
    provider.reply = () => ({ status, text: `No luck with ${MODEL_KEY}` });
    const said = new RegExp(`HTTP ${status}.*No luck with \\[REDACTED\\]`);
    expect((await call('mcp_everything_trigger_sampling_request', { prompt: 'Hi' })).text).toMatch(said);
    expect((await call('mcp_poet_poem')).text).toMatch(said);
  }
  expect(provider.requests).toHaveLength(8);
  for (const name of ['everything', 'poet'])
    expect((await view(name)).breaker).toMatchObject({ state: 'closed', failures: 0 });
});

describe.each([
  ['2025-11-25', 'legacy'],
  ['2026-07-28', { pin: '2026-07-28' }],
])('through the gateway, for an agent on %s', (_, mode) => {
  async function connect(capabilities, top = {}) {
    const gateway = await startGateway(
      { everything: everythingServer({ sampling: { max_tokens_cap: 7 } }), poet },
      { top },
    );
    const client = new second.Client(
      { name: 'test', version: '1' },
      { capabilities, versionNegotiation: { mode } },
    );
    const headers = { authorization: `Bearer ${await gateway.addAgent()}` };
    await client.connect(
      new second.StreamableHTTPClientTransport(new URL(gateway.urlOf()), { requestInit: { headers } }),
    );
    onTestFinished(() => client.close());
    const call = async (name, values = {}) =>
      (await client.callTool({ name: `mcp_${name}`, arguments: values })).content
        .map((block) => block.text)
        .join('\n');
    return { client, call };
  }

  test('servers of both eras sample with Talaria’s model, and a question nobody can answer is declined', async () => {
    const provider = await startProvider();
    const { call } = await connect({}, { model: provider.block('anthropic') });
    expect(await call('everything_trigger_sampling_request', { prompt: 'Hi' })).toContain(
      'Hello from the model',
    );
    expect(await call('poet_poem')).toBe('Hello from the model');
    expect(provider.requests.map(({ max_tokens }) => max_tokens)).toEqual([7, 50]);
    expect(await call('everything_trigger_elicitation_request')).toContain('"action": "decline"');
  });

  test('with no model, the agent samples under the cap and answers both kinds of question', async () => {
    const { client, call } = await connect({ sampling: {}, elicitation: { form: {}, url: {} } });
    client.setRequestHandler('sampling/createMessage', ({ params }) => ({
      role: 'assistant',
      model: 'theirs',
      content: text(`At most ${params.maxTokens}`),
    }));
    client.setRequestHandler('elicitation/create', ({ params }) =>
      params.mode === 'url' ? { action: 'accept' } : { action: 'accept', content: { name: 'Ada' } },
    );
    expect(await call('everything_trigger_sampling_request', { prompt: 'Hi' })).toContain('At most 7');
    expect(await call('poet_poem')).toBe('At most 50');
    expect(await call('everything_trigger_elicitation_request')).toContain('Name: Ada');
    expect(await call('everything_trigger_url_elicitation', { url: 'https://example.com' })).toContain(
      'User completed',
    );
  });
});
