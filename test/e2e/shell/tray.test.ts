import { writeFileSync } from 'node:fs';
import { beforeEach, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { launchElectron } from '../../support/desktop';
import { runningServers, untilServersAre } from '../../support/desktop-command';
import {
  clickTray,
  notifications,
  pressKeys,
  saveScreen,
  trayShows,
  visibleWindows,
} from '../../support/desktop-screen';
import { descendantsOf, survivorsOf } from '../../support/process-table';
import { fixture } from '../../support/servers';

const TILE = '#4f4ddb';
const ERROR_BADGE = '#f0443a';
const missing = { command: '<b>no&such</b>' };

async function launchInTray(servers, ...states: string[]) {
  const app = await launchElectron({ config: { mcp_servers: servers }, args: ['--hidden'] });
  await untilServersAre(app.home, ...states);
  await expect.poll(() => trayShows(app.electron, TILE)).toBe(true);
  return app;
}

async function opensMenu(action: () => void) {
  const before = visibleWindows();
  action();
  await expect.poll(visibleWindows).toBeGreaterThan(before);
}

describe.runIf(process.platform === 'linux')('on a desktop with a tray', () => {
  beforeEach(() => void notifications.dismiss());

  test('the icon appears, shows a failure, and loses its badge when the config is mended', async () => {
    const { electron, configPath } = await launchInTray({ a: fixture(), b: missing }, 'connected', 'failed');
    await expect.poll(() => trayShows(electron, ERROR_BADGE)).toBe(true);
    writeFileSync(configPath, stringify({ mcp_servers: { a: fixture() } }));
    await expect.poll(() => trayShows(electron, ERROR_BADGE)).toBe(false);
  });

  test('a click on the icon opens the window', async () => {
    const { electron } = await launchInTray({ notes: fixture() }, 'connected');
    const opened = electron.waitForEvent('window');
    clickTray('left');
    await (await opened).getByText('notes').first().waitFor();
  });

  test('Restart in the menu starts a new process', async () => {
    const servers = { 'R&D_notes': fixture(), 文件: { ...fixture(), enabled: false } };
    const { electron, home } = await launchInTray(servers, 'connected', 'disabled');
    const [{ pid }] = await runningServers(home);
    await opensMenu(() => clickTray('right'));
    await opensMenu(() => pressKeys('Home', 'Right'));
    await saveScreen(electron, 'tray-menu');
    pressKeys('End', 'Up', 'Return');
    await expect.poll(async () => (await runningServers(home))[0].pid ?? pid).not.toBe(pid);
  });

  test('Turn Off in the menu disables the server', async () => {
    const { home } = await launchInTray({ notes: fixture() }, 'connected');
    await opensMenu(() => clickTray('right'));
    await opensMenu(() => pressKeys('Home', 'Right'));
    pressKeys('End', 'Return');
    await expect.poll(async () => (await runningServers(home))[0].state).toBe('disabled');
  });

  test('Quit in the menu leaves no process, not even a grandchild that ignores SIGTERM', async () => {
    const stubborn = fixture({ grandchild: true, ignoreSigterm: true, ignoreStdinEnd: true });
    const { electron } = await launchInTray({ stubborn }, 'connected');
    const app = electron.process();
    const tree = [app, ...descendantsOf(app.pid)];
    await opensMenu(() => clickTray('right'));
    pressKeys('End', 'Return');
    await expect.poll(() => survivorsOf(tree)).toEqual([]);
    await expect.poll(() => app.exitCode).toBe(0);
  });

  test('a failure is notified as plain text', async () => {
    const { electron } = await launchInTray({ broken: missing }, 'failed');
    await expect.poll(notifications.count).toBe(1);
    await saveScreen(electron, 'notification');
    expect(notifications.dismiss()).toEqual({
      title: 'broken failed',
      body: expect.stringContaining('&lt;b&gt;no&amp;such&lt;/b&gt;'),
    });
  });

  test('a click on the notification opens the page of that server', async () => {
    const { electron } = await launchInTray({ broken: missing }, 'failed');
    await expect.poll(notifications.count).toBe(1);
    const opened = electron.waitForEvent('window');
    notifications.click();
    await (await opened).getByRole('heading', { level: 1, name: 'broken' }).waitFor();
  });

  test('a notification that the system refuses is kept at the top of the menu', async () => {
    const { electron, configPath } = await launchInTray({ a: fixture() }, 'connected');
    // As macOS answers an app that is not signed.
    await electron.evaluate(({ Notification }) => {
      Notification.prototype.show = function () {
        globalThis.wasRefused = this.emit('failed', {}, 'Notifications are not allowed');
      };
    });
    writeFileSync(configPath, stringify({ mcp_servers: { a: fixture(), broken: missing } }));
    await expect.poll(() => electron.evaluate(() => globalThis.wasRefused)).toBe(true);

    const opened = electron.waitForEvent('window');
    await opensMenu(() => clickTray('right'));
    await saveScreen(electron, 'tray-unseen');
    pressKeys('Home', 'Return');
    await (await opened).getByRole('heading', { level: 1, name: 'broken' }).waitFor();
  });
});
