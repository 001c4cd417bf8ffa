import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { chromium } from 'playwright';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { connectToHost } from '#node/sockets/control-socket';
import { version } from '../../package.json';
import { appFile } from '../support/app-files';
import { ROOT } from '../support/desktop';
import { appWindows, clickTray } from '../support/desktop-screen';
import { emptyFolder, expectDiscoveredServerToBeConfined, PATIENCE, runIn, userOf } from './installed';

const AS_ROOT = process.getuid() === 0 ? ['--no-sandbox'] : [];
const bin = emptyFolder();
let folder;

/** Their PATH holds a link to the launcher and nothing else, and they have no Electron but the app's. */
const user = () => userOf('talaria', { PATH: bin, SHELL: '/bin/false', ELECTRON_OVERRIDE_DIST_PATH: '' });

beforeAll(async () => {
  await runIn(ROOT, process.execPath, 'build/dist.mjs', 'tar.gz');
  const archive = join(ROOT, `dist/Talaria-${version}-linux-${process.arch}.tar.gz`);
  folder = emptyFolder();
  await runIn(folder, 'tar', '--extract', '--strip-components=1', '--file', archive);
  symlinkSync(join(folder, 'talaria'), join(bin, 'talaria'));
});

test('with no Node, it opens the app and runs the reference servers', () => user().expectAppToOpen());

test('with no Node, it uses the keyring and writes history', () => user().expectSecretsAndHistoryToLast());

test('it runs a server from the registry in the sandbox', () =>
  expectDiscoveredServerToBeConfined(join(bin, 'talaria'), { ELECTRON_OVERRIDE_DIST_PATH: '' }));

test('started as the menu entry does, its window shows the servers', async () => {
  const { start } = user();
  const { output } = start('--desktop', '--port=0', '--remote-debugging-port=0', ...AS_ROOT);
  const browser = await chromium.connectOverCDP(
    await vi.waitUntil(() => /ws:\S+/.exec(output())?.[0], PATIENCE),
  );
  onTestFinished(() => browser.close());
  const page = await vi.waitUntil(() => browser.contexts()[0].pages()[0], PATIENCE);
  await expect
    .poll(() => page.locator('body').innerText({ timeout: 2000 }), PATIENCE)
    .toContain('filesystem');
});

test('the entry that connect writes starts the app hidden, and its tray icon opens the window', async () => {
  const { home, start, json, expectServersToAnswer } = user();
  const serve = start('serve', '--port', '0');
  await expectServersToAnswer();
  // A bridge names no port, and the usual one may be the developer's.
  const first = await connectToHost(home.env.TALARIA_HOME);
  await first.client.call('settings.update', { port: 0 });
  await serve.stop();

  await json('connect', 'cursor');
  const entry = appFile('cursor', home.env).entries().talaria;
  const agent = new Client({ name: 'agent', version: '1' });
  await agent.connect(
    new StdioClientTransport({ ...entry, env: { ...home.env, PATH: '/nonexistent', ...entry.env } }),
  );
  const session = await connectToHost(home.env.TALARIA_HOME);
  const { host } = await session.client.call('host.identify', {});
  onTestFinished(() => (process.kill(host.pid), session.closed));
  await expectServersToAnswer();
  const { content } = await agent.callTool({ name: 'mcp_everything_echo', arguments: { message: 'hi' } });
  await agent.close();
  expect(content).toEqual([{ type: 'text', text: 'Echo: hi' }]);
  expect([host.desktop, appWindows()]).toEqual([true, []]);
  await expect.poll(() => (clickTray('left'), appWindows()), PATIENCE).toHaveLength(1);
});

test("it holds this platform's native code, unpacked, and the licences", () => {
  const resources = join(folder, 'resources');
  const native = readdirSync(resources, { recursive: true }).filter((path) => path.endsWith('.node'));
  expect(native.map((path) => basename(join(path, '..')))).toEqual(Array(2).fill(`linux-${process.arch}`));
  expect(readFileSync(join(resources, 'licenses/host-libraries.md'), 'utf8')).toContain('## yaml');
  expect(existsSync(join(folder, 'LICENSES.chromium.html'))).toBe(true);
});

test('the check that the workflows run on macOS and Windows passes here too', async () => {
  expect(await runIn(ROOT, process.execPath, 'test/packages/first-call.mjs')).toContain('answered a call');
});

test('its fuses are hardened', async () => {
  const wire = await getCurrentFuseWire(join(folder, 'talaria-app'));
  const isOn = (name) => String.fromCharCode(wire[FuseV1Options[name]]) === '1';
  const open = [
    'EnableNodeOptionsEnvironmentVariable',
    'EnableNodeCliInspectArguments',
    'GrantFileProtocolExtraPrivileges',
  ];
  expect(open.filter(isOn)).toEqual([]);
  expect(
    ['OnlyLoadAppFromAsar', 'EnableEmbeddedAsarIntegrityValidation'].filter((name) => !isOn(name)),
  ).toEqual([]);
});
