import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { send, startGateway } from '../../support/gateway';
import { fixture } from '../../support/servers';
import { streamAgent } from '../../support/stream-agent';

test('a list is read again once its ttlMs has passed, and not before', async () => {
  const toolsFile = join(mkdtempSync(join(tmpdir(), 't-')), 'tools.json');
  writeFileSync(toolsFile, '[]');
  const server = (ttlMs) => fixture({ builtIns: false, toolCount: 1, toolsFile, ttlMs });
  const gateway = await startGateway({ brief: server(1), lasting: server(3_600_000), silent: server() });
  const agent = await streamAgent(gateway.core.gateway).initialize();
  writeFileSync(toolsFile, JSON.stringify([{ name: 'fresh', inputSchema: { type: 'object' } }]));
  const fresh = async () => (await agent.toolNames()).filter((name) => name.endsWith('fresh'));
  await expect.poll(fresh).toEqual(['mcp_brief_fresh']);
});

test('a URL elicitation that has no id gets one for a 2025 agent, and one that has keeps it', async () => {
  const gateway = await startGateway({ s: fixture() });
  const capabilities = { elicitation: { url: {} } };
  const agent = await streamAgent(gateway.core.gateway, { capabilities }).initialize();
  const idGivenFor = async (more) => {
    const params = { mode: 'url', url: 'https://pay.example/1', message: 'Pay', ...more };
    const before = agent.heardOf('elicitation/create').length;
    const answer = agent.call('mcp_s_ask', { method: 'elicitation/create', params });
    await expect.poll(() => agent.heardOf('elicitation/create')).toHaveLength(before + 1);
    const question = agent.heardOf('elicitation/create').at(-1);
    agent.send({ id: question.id, result: { action: 'accept' } });
    await answer;
    return question.params.elicitationId;
  };
  expect(await idGivenFor({})).toMatch(/^[\da-f-]{36}$/);
  expect(await idGivenFor({ elicitationId: 'own' })).toBe('own');
});

test('a probe with HEAD and then a plain GET, as Hermes makes, is answered at once and opens no session', async () => {
  const gateway = await startGateway({});
  const authorization = `Bearer ${await gateway.addAgent()}`;
  const probe = (method, accept) => send(gateway.urlOf(), { method, headers: { authorization, accept } });
  const answers = await Promise.all([probe('HEAD', '*/*'), probe('GET', '*/*'), probe('GET', undefined)]);
  expect(answers.map(({ statusCode }) => statusCode)).toEqual([405, 406, 406]);
  expect(gateway.core.gateway.sessionViews).toEqual([]);
});
