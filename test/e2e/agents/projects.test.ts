import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { bridgeCommand, rawBridge } from '../../support/bridge';
import { eventually } from '../../support/cli';
import { appHome, launchApp } from '../../support/desktop';
import { expectFlawless } from '../../support/flawless';
import { keyRow } from '../../support/forms';
import { armed, button, command, openTool, region, run, serverRow, shows } from '../../support/panel';
import { createProject } from '../../support/projects';
import { fixture } from '../../support/servers';

/** Agents in shop and blog. `git` can start only in shop, and shop has a `db` of its own. */
async function twoProjects() {
  const git = fixture({}, { scope: 'project', cwd: '${workspaceFolder}/src' });
  const home = appHome({ config: { mcp_servers: { git, db: fixture() } } });
  const shop = createProject(home.folder, 'shop', {
    db: fixture({}, { env: { WHOSE: '${WHOSE}', NOTE: '<b>one\ntwo</b>' } }),
  });
  shop.writeEnv('WHOSE=shops');
  const blog = createProject(home.folder, 'blog');
  mkdirSync(join(shop.path, 'src'));
  const app = await launchApp({ home });
  await app.resize(900, 600);
  const agentIn = async ({ path }, agent: string, ...args: string[]) => {
    const bridge = rawBridge(bridgeCommand(home.env, ['--agent', agent, ...args]), path);
    await bridge.initialize();
    return bridge;
  };
  for (const name of ['writer', 'coder']) await app.call('agents.add', { name });
  const [inShop, inBlog] = await Promise.all([agentIn(shop, 'coder'), agentIn(blog, 'writer')]);
  const look = async (name: string) => {
    await app.screenshot(`projects-${name}`);
    await expectFlawless(app);
  };
  return { ...app, shop, inShop, inBlog, agentIn, look, dialog: app.page.getByRole('dialog') };
}

test('sessions and instances show by project, with the failing one named', async () => {
  const { page, call, shop, inShop, inBlog, agentIn, look, screenshot } = await twoProjects();
  await agentIn(shop, 'coder', '--server', 'db');
  for (const agent of [inShop, inBlog])
    for (const name of ['git', 'db']) await agent.call(`mcp_${name}_pid`, {});

  await shows(serverRow(page, 'git'), /One per project[^]*Failed[^]*In blog: /);
  await shows(page.getByRole('contentinfo'), '1 needs attention');
  await shows(serverRow(page, 'db'), 'These projects share one copy: shop, blog');
  await look('servers');
  await button(page, 'Keep shared').click();
  await button(page, 'Split by project').waitFor({ state: 'detached' });
  expect((await call('config.entry', { name: 'db' })).written.scope).toBe('machine');
  await button(page, 'Undo').click();
  await shows(page.locator('body'), /undone/i);
  expect((await call('config.entry', { name: 'db' })).written.scope).toBeUndefined();

  await command(page, 'Agents');
  await shows(region(page, 'Running now'), /writer[^]*blog/);
  expect(await region(page, 'Running now').getByRole('listitem').count()).toBe(2);
  await look('agents');

  await command(page, 'git › Overview');
  await shows(region(page, 'Instances'), /shop[^]*Connected[^]*MB/);
  await look('instances');
  await call('settings.update', { theme: 'dark', language: 'zh-CN' });
  await region(page, '实例').waitFor();
  await screenshot('projects-instances-dark-zh');
  await button(page, '停止 git (shop)').click();
  await button(page, '停止 git (shop)').waitFor({ state: 'detached' });
  await call('settings.update', { theme: 'light', language: 'en' });

  await button(page, 'Activity').click();
  await page.getByLabel('Project', { exact: true }).selectOption({ label: 'shop' });
  await page.getByLabel('Kind', { exact: true }).selectOption('call');
  await expect.poll(() => page.getByText('(blog)').count()).toBe(0);
  await page.getByText('git (shop)').click();
  await shows(page.getByRole('main'), /Project\s+\S+shop[^]*before it was sent/);
  await look('activity');

  await command(page, 'git › Tools');
  await page.getByLabel('Project', { exact: true }).selectOption({ label: 'shop' });
  await openTool(page, 'git', 'pid');
  await shows(await run(page), join(shop.path, 'src'));
  await look('try-it');
  await command(page, 'Ask');
  await look('ask');
}, 180_000);

test('only the review that was shown is trusted, and a project’s server edits its own file', async () => {
  const { page, call, shop, look, dialog } = await twoProjects();
  await command(page, 'Agents');
  await page.getByRole('tab', { name: /^Projects/ }).click();
  await shows(serverRow(page, 'shop'), /Not trusted[^]*coder[^]*db/);
  await look('list');
  await button(page, 'Review…').click();
  await shows(
    dialog,
    /does not cover the contents[^]*"<b>one\\ntwo<\/b>"[^]*WHOSE=shops[^]*replaces your server/,
  );
  await armed(page);
  expect(await page.locator(':focus').getAttribute('role')).toBe('group');
  await look('trust');
  shop.writeEnv('WHOSE=other');
  await button(dialog, 'Trust and run').click();
  await shows(dialog, 'changed after it was shown');
  await button(dialog, 'Not now').click();
  await button(page, 'Review…').click();
  await shows(dialog, 'WHOSE=other');
  await button(dialog, 'Trust and run').click();

  const { text } = await call('config.readText');
  await button(serverRow(page, 'shop'), 'db').click();
  await page.getByRole('tab', { name: 'Tools' }).click();
  await call('catalog.complete', { server: `db@${shop.path}` });
  await page.getByRole('searchbox').fill('echo');
  await page.getByRole('switch', { name: /echo/ }).first().click();
  await expect.poll(shop.read).toMatch(/exclude:[^]*echo/);
  await page.getByRole('tab', { name: 'Settings' }).click();
  const scope = page.getByLabel('Who shares it', { exact: true });
  await shows(scope.locator(':checked'), 'The agents in one project');
  await look('settings');
  const note = page.getByRole('textbox', { name: /NOTE/ });
  expect(await note.inputValue()).toBe('<b>one\ntwo</b>');
  await note.press('ControlOrMeta+End');
  await note.pressSequentially('!');
  await button(page, 'Save').click();
  await expect.poll(() => parse(shop.read()).mcp_servers.db.env.NOTE).toBe('<b>one\ntwo</b>!');
  await shows(page.locator('body'), 'were saved');
  shop.editByHand('  db:\n', '  db:\n    timeout: 77\n');
  await eventually(async () =>
    expect(await keyRow(page, 'timeout').getByRole('textbox').inputValue()).toBe('77'),
  );
  await button(page, 'Actions for db (shop)').click();
  await page.getByRole('menuitem', { name: /Rename/ }).click();
  await dialog.getByRole('textbox').fill('store');
  await page.keyboard.press('Enter');
  await shows(page.getByRole('heading', { level: 1 }), 'store (shop)');
  expect((await call('config.readText')).text).toBe(text);
  await button(page, 'Back to servers').click();
  await look('own-server');
  await command(page, 'Tools');
  await page.getByLabel('Project', { exact: true }).selectOption({ label: 'shop' });
  await button(page, 'List tools').click();
  await page.getByRole('searchbox').fill('mcp_store');
  await shows(page.getByRole('main'), 'store (shop)');
  await look('tools');

  await command(page, 'Agents');
  await page.getByRole('tab', { name: /^Projects/ }).click();
  await button(page, 'Stop trusting').click();
  await shows(serverRow(page, 'shop'), 'Not trusted');
  expect(await page.getByRole('tab', { name: /^Projects/ }).innerText()).toBe('Projects');
}, 180_000);
