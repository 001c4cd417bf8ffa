import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connectToHost } from '#node/sockets/control-socket';
import { appHome, launchApp } from '../../support/desktop';
import { untilServersAre } from '../../support/desktop-command';
import { appWindows } from '../../support/desktop-screen';
import { fixture } from '../../support/servers';

function userWithAutostart(config?: object) {
  const XDG_CONFIG_HOME = mkdtempSync(join(tmpdir(), 'xdg-'));
  const TALARIA_HOME = join(XDG_CONFIG_HOME, 'my "100%" $HOME \\ 家');
  const folder = join(XDG_CONFIG_HOME, 'autostart');
  const items = () => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);
  return { home: appHome({ config, env: { XDG_CONFIG_HOME, TALARIA_HOME } }), folder, items };
}

describe.runIf(process.platform === 'linux')('start at login', () => {
  test('a login starts the app hidden, on the same home and config', async () => {
    const { home, items } = userWithAutostart({ mcp_servers: { notes: fixture() } });
    const app = await launchApp({ home });
    await app.call('settings.update', { startAtLogin: true, port: 0 });
    await app.electron.close();

    // GLib reads the entry as a desktop does. The login's own homes are the sandbox's, which differ.
    execFileSync('gio', ['launch', ...items()], { stdio: 'ignore' });
    await untilServersAre(home, 'connected');
    const session = await connectToHost(home.env.TALARIA_HOME);
    const { host } = await session.client.call('host.identify', {});
    onTestFinished(() => (process.kill(host.pid), session.closed));
    expect(host.desktop).toBe(true);
    expect(appWindows()).toEqual([]);
  });

  test('turning it off removes the item', async () => {
    const { home, items } = userWithAutostart();
    const app = await launchApp({ home });
    await app.call('settings.update', { startAtLogin: true });
    expect(items()).toHaveLength(1);
    await app.call('settings.update', { startAtLogin: false });
    expect(items()).toEqual([]);
  });

  test('an item follows an installation that has moved', async () => {
    const { home, items } = userWithAutostart();
    const app = await launchApp({ home });
    await app.call('settings.update', { startAtLogin: true });
    await app.electron.close();
    const [item] = items();
    const written = readFileSync(item, 'utf8');
    writeFileSync(item, written.replace('/out/main/', '/old/out/main/'));
    await launchApp({ home });
    await expect.poll(() => readFileSync(item, 'utf8')).toBe(written);
  });

  test('an item that cannot be written says why, and the setting stays off', async () => {
    const { home, folder } = userWithAutostart();
    writeFileSync(folder, 'a file where the folder should be');
    const app = await launchApp({ home });
    await expect(app.call('settings.update', { startAtLogin: true })).rejects.toThrow(folder);
    expect((await app.call('state.snapshot')).slices.settings.startAtLogin).toBe(false);
  });

  test('a demo refuses', async () => {
    const { home, items } = userWithAutostart();
    // With no npx to find, the demo's servers fetch nothing.
    Object.assign(home.env, { PATH: home.folder, SHELL: '/bin/false' });
    const app = await launchApp({ home, args: ['--demo'] });
    await expect(app.call('settings.update', { startAtLogin: true })).rejects.toThrow('A demo cannot');
    expect(items()).toEqual([]);
  });
});
