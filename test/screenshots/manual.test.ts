// The manual's pictures: the real window, with the reference servers and two agents that call them.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { useWarmNpx } from '../../build/setup/offline.mjs';
import { bridgeCommand, rawBridge } from '../support/bridge';
import { appHome, launchApp, ROOT } from '../support/desktop';
import { serverJson, startMcpRegistry } from '../support/mcp-registry';
import { command, region, serverRow, shows } from '../support/panel';
import published from './servers.json';

const HOME = process.env.HOME;
const npx = (name, ...args) => ({ command: 'npx', args: ['-y', published[name], ...args] });

const SERVERS = {
  everything: { ...npx('everything'), scope: 'machine' },
  files: { ...npx('files', '${workspaceFolder}'), scope: 'project' },
  memory: {
    ...npx('memory'),
    scope: 'machine',
    sandbox: { network: ['api.example.com'], read: ['~/notes'] },
  },
  thinking: { ...npx('thinking'), lazy: true },
};

const token = { name: 'NOTES_TOKEN', description: 'From your account', isRequired: true, isSecret: true };
const notes = serverJson('com.example/notes', {
  title: 'Example Notes',
  description: 'Read, write and search the notes in your workspace',
  version: '1.2.0',
});
notes.packages[0] = { ...notes.packages[0], identifier: '@example/notes', environmentVariables: [token] };
const LISTED = [
  notes,
  serverJson('org.example/meeting-notes', { description: 'Summaries and action items of your meetings' }),
  serverJson('net.example/release-notes', { description: 'Draft release notes from merged changes' }),
];

/** Shows the throwaway home as `/home/me`, and fails if any other path of this machine is left. */
async function take(page, name: string) {
  await page.mouse.move(0, 0);
  const text = await page.evaluate((home) => {
    document.activeElement.blur();
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) texts.currentNode.data = texts.currentNode.data.replaceAll(home, '/home/me');
    return document.body.innerText;
  }, HOME);
  for (const path of [tmpdir(), ROOT]) expect(text).not.toContain(path);
  const input = await page.screenshot({ animations: 'disabled' });
  writeFileSync(
    join(ROOT, 'docs/images', `${name}.png`),
    execFileSync('pngquant', ['--nofs', '-'], { input }),
  );
}

test('the pictures of the manual', async () => {
  useWarmNpx(HOME, inject('cache'));
  const registry = await startMcpRegistry(LISTED);
  onTestFinished(registry.close);
  const env = {
    TALARIA_HOME: join(HOME, '.config/talaria'),
    HERMES_HOME: join(HOME, '.hermes'),
    TALARIA_REGISTRY_URL: registry.url,
  };
  for (const folder of ['.cursor', '.codex', 'notes', 'shop/.git', 'blog/.git'])
    mkdirSync(join(HOME, folder), { recursive: true });
  const config = join(HOME, 'servers.yaml');
  const configure = (servers) => writeFileSync(config, stringify({ mcp_servers: servers }));
  configure(SERVERS);

  const { page, call, resize, home } = await launchApp({
    home: appHome({ env }),
    args: [`--config=${config}`],
    portFlag: false,
  });
  await resize(1100, 600);
  await shows(serverRow(page, 'memory'), 'Connected');
  for (const [name, project] of [
    ['cursor', 'shop'],
    ['codex', 'blog'],
  ]) {
    await call('apps.connect', { app: name });
    const agent = rawBridge(bridgeCommand(home.env, ['--agent', name]), join(HOME, project));
    await agent.initialize();
    for (let turn = 0; turn < 12; turn++) {
      await agent.call('mcp_files_list_directory', { path: join(HOME, project) });
      if (turn % 2) await agent.call('mcp_memory_read_graph', {});
      if (turn % 3) await agent.call('mcp_everything_echo', { message: 'hello' });
    }
  }

  await command(page, 'Agents');
  await shows(region(page, 'Running now'), /blog/);
  await take(page, 'agents');

  await command(page, 'memory › Overview');
  await region(page, 'Sandbox').evaluate((card) => card.scrollIntoView({ block: 'center' }));
  await take(page, 'sandbox');

  await command(page, 'Discover');
  await page.getByRole('searchbox').fill('notes');
  await page.getByRole('group', { name: 'Results' }).getByText('Example Notes').click();
  await shows(page.getByRole('main'), 'NOTES_TOKEN');
  await take(page, 'discover');

  await command(page, 'Servers');
  await shows(serverRow(page, 'files'), /24[^]*MB/);
  await take(page, 'servers');
  await call('settings.update', { language: 'zh-CN' });
  await shows(serverRow(page, 'memory'), '已连接');
  await take(page, 'servers.zh-CN');
  await call('settings.update', { language: 'en' });

  configure({ ...SERVERS, tracker: { command: 'tracker-mcp' } });
  await shows(serverRow(page, 'tracker'), 'Choose the program');
  await take(page, 'trouble');
});
