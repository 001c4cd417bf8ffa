import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { appHome, launchApp } from '../../support/desktop';
import { runningServers, untilServersAre } from '../../support/desktop-command';
import { fixture } from '../../support/servers';

const textOf = (path) => readFileSync(path, 'utf8');
const button = (scope, name) => scope.getByRole('button', { name, exact: true });

test('a README snippet is tested, saved and has a tool switched off, and nothing else changes', async () => {
  const config = `# Mine\n${stringify({ mcp_servers: { notes: fixture(), files: fixture() } })}`;
  const { page, home, configPath, axe } = await launchApp({ config });
  const envPath = join(home.env.HERMES_HOME, '.env');
  writeFileSync(envPath, 'OWN_KEY=already-mine\n');
  await untilServersAre(home, 'connected', 'connected');
  const pids = (await runningServers(home)).map(({ pid }) => pid);

  const startLog = join(home.folder, 'starts');
  const { command, args } = fixture({ startLog });
  const entry = { command, args, env: { API_KEY: 'YOUR_API_KEY', OTHER: '${OWN_KEY}' } };
  await button(page, 'Add server').click();
  const dialog = page.getByRole('dialog');
  await dialog
    .getByLabel('Command, URL or snippet')
    .fill(`## Setup\n\n\`\`\`json\n${JSON.stringify({ mcpServers: { notes: entry } }, null, 2)}\n\`\`\``);
  expect(await dialog.getByRole('group', { name: 'What it runs' }).innerText()).toContain(
    `${command} ${args[0]}`,
  );
  await dialog.getByText('OWN_KEY (from .env)').waitFor();
  await dialog.getByText('Hermes reads the same file').waitFor();
  expect(existsSync(startLog)).toBe(false);

  await dialog.getByLabel('Name', { exact: true }).fill('files');
  await dialog.getByText('Another server has this name.').waitFor();
  await dialog.getByLabel('Name', { exact: true }).fill('weather');
  await dialog.getByLabel('API_KEY').fill('typed-in-the-form');
  await dialog.getByLabel('Who shares it').selectOption('Everyone on this machine');
  await button(dialog, 'Test connection').click();
  await dialog.getByText(/\d+ tools/).waitFor({ timeout: 60_000 });
  expect(await axe()).toEqual([]);
  expect(textOf(configPath)).toBe(config);

  appendFileSync(configPath, '    timeout: 9 # by hand, meanwhile\n');
  await button(dialog, 'Add server').click();
  await untilServersAre(home, 'connected', 'connected', 'connected');
  await page.getByText('weather', { exact: true }).click();
  await page.getByRole('tab', { name: 'Tools' }).click();
  await page.getByRole('switch', { name: 'Offer crash to agents' }).click();

  await expect.poll(() => textOf(configPath)).toBe(`${config}    timeout: 9 # by hand, meanwhile
  weather:
    command: ${command}
    args:
      - ${args[0]}
      - ${JSON.stringify(args[1])}
    env:
      API_KEY: \${WEATHER_API_KEY}
      OTHER: \${OWN_KEY}
    supports_parallel_tool_calls: true
    scope: machine
    tools:
      exclude:
        - crash
`);
  expect(textOf(envPath)).toBe('OWN_KEY=already-mine\nWEATHER_API_KEY=typed-in-the-form\n');
  expect((await runningServers(home)).slice(0, 2).map(({ pid }) => pid)).toEqual(pids);
});

test('each draft shows who will share it, and is saved with what it shows', async () => {
  const { page, configPath, axe, screenshot } = await launchApp({
    config: { mcp_servers: { notes: fixture() } },
  });
  const off = (command, ...args) => ({ command, args, disabled: true });
  const mcpServers = {
    git: off('git-server', '--repository', '${workspaceRoot}'),
    pages: off('playwright-server'),
    files: off('files-server', '<folder>'),
    tracker: { url: 'http://127.0.0.1:9/mcp', disabled: true },
  };
  await button(page, 'Add server').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Command, URL or snippet').fill(JSON.stringify({ mcpServers }));
  const choice = (name) => dialog.getByRole('listitem', { name }).getByLabel('Who shares it');
  const shown = () => Promise.all(Object.keys(mcpServers).map((name) => choice(name).inputValue()));
  expect(await shown()).toEqual(['project', 'session', 'project', 'machine']);
  expect(await choice('git').getByRole('option').count()).toBe(2);
  expect(await dialog.getByLabel('workspaceFolder').count()).toBe(0);
  expect(await button(dialog.getByRole('listitem', { name: 'git' }), 'Test connection').isDisabled()).toBe(
    true,
  );
  await screenshot('add-server-scopes');

  await dialog.getByLabel('<folder>').fill('/srv/notes');
  await choice('git').selectOption('Nobody: one for each agent');
  expect(await shown()).toEqual(['session', 'session', 'machine', 'machine']);
  expect(await axe()).toEqual([]);
  await screenshot('add-server-scopes-changed');
  await button(dialog, 'Add 4 servers').click();
  await dialog.waitFor({ state: 'detached' });
  const { git, pages, files, tracker } = parse(textOf(configPath)).mcp_servers;
  expect([git, pages, files, tracker].map(({ scope }) => scope)).toEqual([
    'session',
    'session',
    'machine',
    undefined,
  ]);
  expect(git.args).toEqual(['--repository', '${workspaceFolder}']);
});

test('a typed key outlives an edit of the paste, but never goes to another program', async () => {
  const { page, screenshot } = await launchApp({ config: { mcp_servers: { notes: fixture() } } });
  await button(page, 'Add server').click();
  const dialog = page.getByRole('dialog');
  async function paste(line) {
    await dialog.getByLabel('Command, URL or snippet').fill(`API_KEY=REPLACE_ME ${line} --site <your site>`);
    await dialog.getByRole('group', { name: 'What it runs' }).getByText(line).waitFor();
  }
  await paste('npx weather');
  await dialog.getByLabel('API_KEY').fill('typed-in-the-form');
  expect(await button(dialog, 'Add server').isDisabled()).toBe(true);
  await screenshot('add-server-blanks');
  await paste('npx weather --metric');
  expect(await dialog.getByLabel('API_KEY').inputValue()).toBe('typed-in-the-form');
  await paste('npx @other/weather');
  expect(await dialog.getByLabel('API_KEY').inputValue()).toBe('');
});

test('First run imports what other apps have with one button, and Undo takes it back', async () => {
  const home = appHome();
  Object.assign(home.env, { HOME: home.folder, HERMES_HOME: '' });
  const configPath = join(home.env.TALARIA_HOME, 'config.yaml');
  const mcpServers = {
    notes: fixture({}, { env: { TOKEN: 'kept-by-cursor' } }),
    files: fixture({ toolCount: 1 }),
  };
  mkdirSync(join(home.folder, '.cursor'));
  writeFileSync(join(home.folder, '.cursor/mcp.json'), JSON.stringify({ mcpServers }));
  const { page, axe } = await launchApp({ home });

  await page.getByText('Found 2 servers in Cursor').waitFor();
  await button(page, 'Review…').click();
  await button(page, 'Add 2 servers').waitFor();
  expect(await page.content()).not.toContain('kept-by-cursor');
  expect(await axe()).toEqual([]);
  await button(page, 'Cancel').click();

  await button(page, 'Import all').click();
  await button(page, 'Undo').hover();
  expect(textOf(configPath)).toContain('TOKEN: ${NOTES_TOKEN}');
  await button(page, 'Undo').click();
  await page.getByText('Found 2 servers in Cursor').waitFor();
  expect(existsSync(configPath)).toBe(false);
});

test('a secret in plain text is moved out on request, and its server keeps running', async () => {
  const config = { mcp_servers: { notes: fixture({}, { env: { TOKEN: 'in-plain-text' } }) } };
  const { page, home, configPath, axe } = await launchApp({ config });
  await untilServersAre(home, 'connected');
  const [{ pid }] = await runningServers(home);

  await button(page, '1 secret in plain text').click();
  await button(page, 'Move it').waitFor();
  expect(await axe()).toEqual([]);
  await button(page, 'Move it').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await button(page, '1 secret in plain text').waitFor({ state: 'detached' });
  expect(textOf(configPath)).not.toContain('in-plain-text');
  expect(await runningServers(home)).toMatchObject([{ pid }]);
});
