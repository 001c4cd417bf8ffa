import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { APP_FILES, appFile, SECRET } from '../../support/app-files';
import { appHome, launchApp } from '../../support/desktop';
import { button, command, region, shows } from '../../support/panel';
import { everythingServer, fixture } from '../../support/servers';

async function openAgentsPage(apps: string[]) {
  const home = appHome({ config: { mcp_servers: { mail: fixture(), everything: everythingServer() } } });
  home.env.HOME = join(home.folder, 'user');
  mkdirSync(home.env.HOME);
  for (const id of apps) appFile(id, home.env).write();
  const app = await launchApp({ home });
  await command(app.page, 'Agents');
  await app.resize(900, 600);
  const row = (name: string) =>
    region(app.page, 'Apps and their rights').getByRole('article', { name, exact: true });
  return { ...app, row, dialog: app.page.getByRole('dialog') };
}

test('an agent is added with its token shown once, edited in place, and revoked after a question', async () => {
  const { page, call, axe, screenshot, row, dialog } = await openAgentsPage([]);
  await button(page, 'Add agent').click();
  await dialog.getByLabel('Name').fill('-bad');
  await button(dialog, 'Add').click();
  await shows(dialog.getByRole('alert'), '1 to 64 visible characters');
  await dialog.getByLabel('Name').fill('my-script');
  await screenshot('agents-add');
  expect(await axe()).toEqual([]);
  await page.keyboard.press('Enter');
  await shows(dialog, /Bearer talaria_[\w-]{43}/);
  await screenshot('agents-token');
  await dialog.getByRole('radio', { name: 'Command (stdio)' }).click();
  await shows(dialog, /"--agent",\s+"my-script"/);
  await button(dialog, 'Done').click();

  const agent = row('my-script');
  await button(agent, 'Rights').click();
  await agent.getByLabel('mail').uncheck();
  await agent.getByLabel('Mode of my-script').selectOption('search');
  await agent.getByLabel('Longest tool name').fill('40');
  await page.keyboard.press('Enter');
  await agent.getByLabel('Deny').fill('mcp_*_echo\n\n mcp_mail_* ');
  await agent.getByLabel('Only tools that their server marks read-only').check();
  await expect
    .poll(() => call('agents.list'))
    .toMatchObject([
      {
        toolsets: ['everything'],
        mode: 'search',
        max_name_length: 40,
        deny: ['mcp_*_echo', 'mcp_mail_*'],
        read_only: true,
      },
    ]);
  await shows(agent, /\d+% saved[^]*tokens instead of [\d,]+/);
  await shows(agent, 'hides the real tool names');
  await screenshot('agents-rights');
  expect(await axe()).toEqual([]);

  await button(agent, 'More for my-script').click();
  await page.getByRole('menuitem', { name: 'Revoke…' }).click();
  expect(await call('agents.list')).toHaveLength(1);
  await button(dialog, 'Revoke').click();
  await agent.waitFor({ state: 'detached' });
  expect(await call('agents.list')).toEqual([]);
});

test('an app is connected and moved after a preview without secrets, and disconnected', async () => {
  const { page, home, call, axe, screenshot, resize, row, dialog } = await openAgentsPage([
    'vscode',
    'codex',
    'cursor',
  ]);
  const file = appFile('vscode', home.env);
  await shows(row('Hermes'), 'Hermes starts its own copy of every server');
  writeFileSync(appFile('cursor', home.env).path, '{\n  "mcpServers": nope\n}');
  await button(page, 'Look again').click();
  await shows(row('Cursor'), /does not parse.*line 2/);

  await button(row('VS Code'), 'Connect…').click();
  await dialog.getByRole('checkbox').check();
  await shows(dialog, '--server=my-notes');
  await dialog.getByLabel('my-notes', { exact: true }).selectOption('machine');
  await shows(dialog, /wrong project[^]*\/mcp\/my-notes/);
  expect(await dialog.innerText()).not.toContain(SECRET);
  expect(file.read()).toBe(APP_FILES.vscode);
  await screenshot('agents-preview');
  expect(await axe()).toEqual([]);
  await button(dialog, 'Connect').click();
  await shows(dialog, /VS Code is connected[^]*app-backups/);
  await button(dialog, 'Done').click();
  await shows(row('VS Code'), /Connected\s+2 servers moved/);
  await shows(row('VS Code'), 'plus 2 moved servers');
  await screenshot('agents-page');
  expect(await axe()).toEqual([]);

  await call('agents.newToken', { name: 'vscode' });
  await shows(row('VS Code'), 'Its token was replaced.');
  await button(row('VS Code'), 'Repair…').click();
  await shows(dialog, 'gets a new token');
  await screenshot('agents-repair');
  await button(dialog, 'Repair').click();
  await button(dialog, 'Done').click();

  await call('settings.update', { theme: 'dark', language: 'zh-CN' });
  await resize(1100, 760);
  await shows(page.getByRole('heading', { level: 1 }), '智能体');
  await screenshot('agents-page-dark-zh');
  expect(await axe()).toEqual([]);
  await button(page, '断开…').click();
  await shows(dialog, 'talaria');
  await screenshot('agents-disconnect-dark-zh');
  await button(dialog, '断开').click();
  await shows(dialog, '已断开 VS Code');
  expect(file.read()).toBe(APP_FILES.vscode);
});
