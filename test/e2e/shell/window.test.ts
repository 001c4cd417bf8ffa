import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchApp, launchElectron } from '../../support/desktop';
import { runningServers, startCommand, untilServersAre } from '../../support/desktop-command';
import { visibleWindows } from '../../support/desktop-screen';
import { fixture } from '../../support/servers';

const config = { mcp_servers: { notes: fixture() } };
const windowCount = (electron) =>
  electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length);
const sizeOf = (page) => page.evaluate(() => [innerWidth, innerHeight]);

test('closing the window leaves the servers running, and starting again brings it back', async () => {
  const { electron, home } = await launchApp({ config });
  await untilServersAre(home, 'connected');
  const before = await runningServers(home);

  await electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close());
  await expect.poll(() => windowCount(electron)).toBe(0);

  const reopened = electron.waitForEvent('window');
  expect(await startCommand(home).exited).toBe(0);
  await (await reopened).getByText('notes').first().waitFor();
  expect(await runningServers(home)).toEqual(before);
});

test('--hidden runs the servers with no window, and a second hidden start opens none', async () => {
  const { electron, home } = await launchElectron({ config, args: ['--hidden'] });
  await untilServersAre(home, 'connected');
  expect(await startCommand(home, '--hidden').exited).toBe(0);
  expect(await windowCount(electron)).toBe(0);
});

test('the window comes back at the size it had', async () => {
  const first = await launchApp();
  await first.resize(1010, 640);
  await first.electron.close();
  const stored = JSON.parse(readFileSync(join(first.home.env.TALARIA_HOME, 'window.json'), 'utf8'));
  expect(stored).toMatchObject({ version: 1 });

  const { page } = await launchApp({ home: first.home });
  await expect.poll(() => sizeOf(page)).toEqual([1010, 640]);
});

test.each([
  ['too small', '{"version": 1, "width": 10, "height": 10, "maximized": false}', [900, 600]],
  ['from a newer release', '{"version": 99}', [1200, 780]],
])('a stored size that is %s still opens a usable window', async (_, stored, size) => {
  const { electron, home } = await launchElectron({ args: ['--hidden'] });
  await electron.close();
  writeFileSync(join(home.env.TALARIA_HOME, 'window.json'), stored);
  const { page } = await launchApp({ home });
  await expect.poll(() => sizeOf(page)).toEqual(size);
});

test('the theme and the language of the settings reach the page and the menus', async () => {
  const { electron, page, call } = await launchApp();
  const isDark = () => page.evaluate(() => matchMedia('(prefers-color-scheme: dark)').matches);
  const menus = () =>
    electron.evaluate(({ Menu }) => Menu.getApplicationMenu().items.map(({ label }) => label));

  await call('settings.update', { theme: 'dark', language: 'zh-CN' });
  await expect.poll(isDark).toBe(true);
  await expect.poll(menus).toContain('编辑');

  await call('settings.update', { theme: 'light', language: 'en' });
  await expect.poll(isDark).toBe(false);
  await expect.poll(menus).toContain('Edit');
});

test('a reloaded page is answered afresh', async () => {
  const { page } = await launchApp({ config });
  await page.getByText('notes').first().waitFor();
  await page.reload();
  await expect.poll(() => page.getByText('notes').count()).toBeGreaterThan(0);
});

test('after the page crashes, starting again opens a working window', async () => {
  const { electron, home, page } = await launchApp({ config });
  await page.getByText('notes').first().waitFor();
  process.kill(
    await electron.evaluate(({ webContents }) => webContents.getAllWebContents()[0].getOSProcessId()),
    'SIGKILL',
  );
  await expect.poll(() => windowCount(electron)).toBe(0);
  const reopened = electron.waitForEvent('window');
  startCommand(home);
  await (await reopened).getByText('notes').first().waitFor();
});

test('the page copies and saves text, and is told why a save failed', async () => {
  const { electron, call, home } = await launchApp();
  await call('desktop.copy', { text: '文件 <b>' });
  expect(await electron.evaluate(({ clipboard }) => clipboard.readText())).toBe('文件 <b>');

  // The system's dialog is the one part that is stood in for.
  const saveAs = async (filePath: string) => {
    await electron.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ canceled: filePath === '', filePath });
    }, filePath);
    return call('desktop.saveFile', { name: 'tools.json', text: '[]' });
  };
  expect(readFileSync(await saveAs(join(home.folder, 'tools.json')), 'utf8')).toBe('[]');
  expect(await saveAs('')).toBeNull();
  await expect(saveAs(join(home.folder, 'missing/tools.json'))).rejects.toThrow(/Could not save .*ENOENT/);
});

test.runIf(process.platform === 'linux')('a right click on selected text opens a menu', async () => {
  const { page } = await launchApp();
  const heading = page.getByRole('heading', { level: 1 });
  await heading.evaluate((element) => (element.style.userSelect = 'text'));
  await heading.selectText();
  const before = visibleWindows();
  await heading.click({ button: 'right', position: { x: 5, y: 10 } });
  await expect.poll(visibleWindows).toBeGreaterThan(before);
});
