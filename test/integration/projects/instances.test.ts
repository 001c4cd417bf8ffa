import { expect, test } from 'vitest';
import { eventually } from '../../support/cli';
import { runHost } from '../../support/host';
import { createProject } from '../../support/projects';
import { fixture } from '../../support/servers';

async function inTwoProjects(overrides: object) {
  const host = await runHost({ git: fixture({}, { scope: 'project', ...overrides }) });
  const [shop, blog] = ['shop', 'blog'].map((name) => createProject(host.machine.folder, name).path);
  const callIn = (folder: string, tool: string, args = {}) =>
    host.client.call('tools.call', { folder, name: `mcp_git_${tool}`, argumentsJson: JSON.stringify(args) });
  const instanceIn = async (folder: string) =>
    (await host.view('git')).instances.find(({ project }) => project === folder);
  for (const folder of [shop, blog]) {
    await host.client.call('catalog.complete', { folder });
    await callIn(folder, 'pid');
  }
  return { ...host, shop, blog, callIn, instanceIn };
}

test('a restart or a reset of one instance leaves the other project’s as it was', async () => {
  const { client, shop, blog, callIn, instanceIn } = await inTwoProjects({
    circuit_breaker: { threshold: 1, count_errors: true },
  });
  for (const folder of [shop, blog]) await callIn(folder, 'fail');
  const [inShop, inBlog] = [await instanceIn(shop), await instanceIn(blog)];
  await client.call('servers.restart', { name: 'git', instance: inBlog.id });
  await client.call('servers.resetBreaker', { name: 'git', instance: inBlog.id });
  expect(await instanceIn(shop)).toMatchObject({ pid: inShop.pid, breaker: { state: 'open' } });
  expect(await instanceIn(blog)).toMatchObject({
    status: { state: 'connected' },
    breaker: { state: 'closed' },
  });
  expect((await instanceIn(blog)).pid).not.toBe(inBlog.pid);
}, 60_000);

test('a held tool names the project that listed it', async () => {
  const { client, blog, callIn } = await inTwoProjects({ on_tool_change: 'hold' });
  await callIn(blog, 'set_tools', { tools: [{ name: 'push', inputSchema: { type: 'object' } }] });
  await eventually(async () =>
    expect(await client.call('approvals.held', { name: 'git' })).toMatchObject([{ projects: [blog] }]),
  );
}, 60_000);

test('an unsaved edit is tried with the folder of a project, and refused without one', async () => {
  const { client, machine } = await runHost({ git: fixture() });
  const { path: folder } = createProject(machine.folder, 'shop');
  const operations = [{ op: 'set', server: 'git', path: ['cwd'], value: '${workspaceFolder}/.git' }];
  expect(await client.call('config.test', { server: 'git', operations, folder })).toMatchObject({
    report: { failure: null },
  });
  await expect(client.call('config.test', { server: 'git', operations })).rejects.toThrow(
    'only in a project',
  );
}, 60_000);
