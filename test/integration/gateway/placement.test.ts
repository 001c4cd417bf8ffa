import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startGateway } from '../../support/gateway';
import { fixture } from '../../support/servers';
import { makeRepository, streamAgent } from '../../support/stream-agent';

test('a moved server takes a variable from its own agent, not from the shell that started the host', async () => {
  vi.stubEnv('DATABASE', 'shop');
  onTestFinished(() => void vi.unstubAllEnvs());
  const env = { USED: '${DATABASE}' };
  const gateway = await startGateway({
    moved: fixture({}, { scope: 'session', inherit_env: true, env }),
    plain: fixture({}, { scope: 'session', env }),
  });
  const usedWith = async (sessionEnv, server = 'moved') => {
    const agent = await streamAgent(gateway.core.gateway, { env: sessionEnv }).initialize();
    return (await agent.report(`mcp_${server}_env`)).USED;
  };
  expect(await usedWith({ DATABASE: 'blog' })).toBe('blog');
  expect(await usedWith({ OTHER: '1' })).toBe('${DATABASE}');
  expect(await usedWith({})).toBe('shop');
  expect(await usedWith({ DATABASE: 'blog' }, 'plain')).toBe('shop');
});

test('a script that the entry finds in the project runs only once the project is trusted', async () => {
  const clone = makeRepository('clone');
  const script = join(clone, 'server.mjs');
  writeFileSync(script, `await import(${JSON.stringify(fixture().args[0])});`);
  const entry = (path) => ({ command: process.execPath, args: [path], scope: 'session' });
  const gateway = await startGateway({
    relative: entry('server.mjs'),
    variable: entry('${workspaceFolder}/server.mjs'),
    named: entry(script),
  });
  const pidOf = async (server) =>
    (await streamAgent(gateway.core.gateway, { cwd: clone, server }).initialize()).call('pid');
  for (const server of ['relative', 'variable'])
    expect(JSON.stringify(await pidOf(server))).toContain('you have not trusted that project');
  expect((await pidOf('named')).result.structuredContent.cwd).toBe(clone);
  writeFileSync(join(clone, '.talaria.yaml'), '');
  const { projects } = gateway.core;
  await projects.trust(clone, (await projects.review(clone)).digest);
  expect((await pidOf('variable')).result.structuredContent.cwd).toBe(clone);
});
