import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { appHome, launchApp } from '../../support/desktop';
import { fixtureLines } from '../../support/forms';
import { startKeyring } from '../../support/keyring';
import { button, command, region, shows } from '../../support/panel';

async function openSettings(options = {}) {
  const app = await launchApp(options);
  await command(app.page, 'Go to Settings');
  return app;
}

async function chooseConfig({ electron, page, home }) {
  const path = join(home.folder, 'chosen.yaml');
  writeFileSync(path, `mcp_servers:\n  chosen:\n${fixtureLines()}`);
  await electron.evaluate(({ dialog }, path) => {
    dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
  }, path);
  await button(page, 'Choose…').click();
}

async function addSecret(page, name, value) {
  await button(page, 'Add a secret').click();
  await page.getByLabel('Name', { exact: true }).fill(name);
  await page.getByLabel('Value', { exact: true }).fill(value);
  await page.keyboard.press('Enter');
}

test('the page says when HERMES_HOME outranks the chosen config', async () => {
  const app = await openSettings({ config: '' });
  await chooseConfig(app);
  await shows(region(app.page, 'Config file'), /chosen\.yaml, but HERMES_HOME outranks it/);
  await button(app.page, 'Forget my choice').click();
  await shows(region(app.page, 'Config file'), 'outranks any file you choose');
});

test('a busy port leaves the gateway where it is, and a free one moves it', async () => {
  const other = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  const { port } = other.address();
  // A first run stores port 0, so that the second needs no --port, which would outrank the setting.
  const first = await openSettings();
  await shows(region(first.page, 'Gateway'), 'started with --port');
  await first.call('settings.update', { port: 0 });
  await first.electron.close();
  const { page } = await openSettings({ home: first.home, portFlag: false });
  await page.getByLabel('Port', { exact: true }).fill('70000');
  await shows(region(page, 'Gateway').getByRole('alert'), 'from 0 to 65535');
  await page.getByLabel('Port', { exact: true }).fill(String(port));
  await button(page, 'Apply').click();
  await shows(region(page, 'Gateway').getByRole('alert'), String(port));
  const [url] = /http\S+/.exec(await region(page, 'Gateway').getByRole('status').innerText());
  expect((await fetch(url, { method: 'POST' })).status).toBe(401);
  await once(other.close(), 'close');
  await button(page, 'Apply').click();
  await shows(region(page, 'Gateway'), `Listening at http://127.0.0.1:${port}/mcp`);
});

test('the file store is chosen only after its warning; theme and language apply at once', async () => {
  const { page, call } = await openSettings();
  const tokenStore = async () => (await call('state.snapshot')).slices.settings.tokenStore;
  await page.getByLabel('Keep OAuth tokens in').selectOption('file');
  await shows(page.getByRole('dialog'), /unencrypted.*takes no lock/s);
  expect(await tokenStore()).toBe('keychain');
  await button(page, 'Use the file store').click();
  await expect.poll(tokenStore).toBe('file');

  await page.getByLabel('Theme').selectOption('dark');
  await page.waitForFunction(() => matchMedia('(prefers-color-scheme: dark)').matches);
  await page.getByLabel('Language').selectOption('zh-CN');
  await shows(page.getByRole('heading', { level: 1 }), '设置');
});

test('a secret is stored in the keychain, reaches its server, and is removed', async () => {
  const config = `mcp_servers:\n  lab:\n${fixtureLines()}    env:\n      GIVEN: \${LAB_TOKEN}\n`;
  const { page, call } = await openSettings({ config });
  const given = async () => (await call('tools.call', { name: 'mcp_lab_env', argumentsJson: '{}' })).json;
  await shows(page.getByRole('contentinfo'), '1 of 1 connected');
  await addSecret(page, 'LAB_TOKEN', 'from-the-keychain');
  await shows(region(page, 'Secrets'), /LAB_TOKEN\s+Used by lab/);
  await expect.poll(given).toContain('from-the-keychain');
  await button(page, 'Remove LAB_TOKEN').click();
  await button(page.getByRole('dialog'), 'Remove').click();
  await shows(region(page, 'Secrets'), 'None are stored');
  await expect.poll(given).toContain('${LAB_TOKEN}');
});

test.runIf(process.platform === 'linux')(
  'with no keychain, a secret goes to .env only when the user says so',
  async () => {
    const keyring = await startKeyring({ missing: true });
    onTestFinished(keyring.stop);
    const home = appHome({ config: '', env: keyring.env });
    const { page } = await openSettings({ home });
    await addSecret(page, 'LAB_TOKEN', 'typed-secret-value');
    await shows(page.getByRole('dialog'), 'The keychain cannot be used');
    const envFile = () => readFileSync(join(home.env.HERMES_HOME, '.env'), 'utf8');
    expect(envFile).toThrow('ENOENT');
    await button(page, 'Keep it in .env').click();
    await expect.poll(envFile).toContain('typed-secret-value');
  },
);

test.runIf(process.platform === 'linux')(
  'start at login says beside its switch why it was refused, and then works',
  async () => {
    const XDG_CONFIG_HOME = mkdtempSync(join(tmpdir(), 'xdg-'));
    const folder = join(XDG_CONFIG_HOME, 'autostart');
    writeFileSync(folder, 'a file where the folder belongs');
    const { page } = await openSettings({ env: { XDG_CONFIG_HOME } });
    const toggle = page.getByRole('switch', { name: 'Start at login' });
    await toggle.click();
    await shows(region(page, 'General').getByRole('alert'), folder);
    expect(await toggle.isChecked()).toBe(false);
    rmSync(folder);
    await toggle.click();
    await expect.poll(() => toggle.isChecked()).toBe(true);
    expect(readdirSync(folder)).toHaveLength(1);
  },
);
