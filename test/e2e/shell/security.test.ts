import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { appHome, launchApp, takePageErrors } from '../../support/desktop';

let app;
let site;
const visits = [];
const server = createServer((request, response) => response.end(String(visits.push(request.url))));

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  site = `http://127.0.0.1:${server.address().port}`;
  app = await launchApp();
});
afterAll(() => void server.close());

test('the page is sandboxed and isolated, and has only the port', async () => {
  const preferences = await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    webSecurity: true,
  });
  const globals = await app.page.evaluate(() => [
    typeof require,
    typeof process,
    Object.keys(window.talaria),
  ]);
  expect(globals).toEqual(['undefined', 'undefined', ['send', 'onMessage']]);
});

test('an inline script does not run', async () => {
  const ran = await app.page.evaluate(() => {
    document.head.append(Object.assign(document.createElement('script'), { text: 'window.ran = true' }));
    return 'ran' in window;
  });
  expect(ran).toBe(false);
  await expect.poll(() => takePageErrors().join()).toContain('Content Security Policy');
});

test('a remote image does not load', async () => {
  const outcome = await app.page.evaluate(
    (src) =>
      Object.assign(new Image(), { src })
        .decode()
        .catch(() => 'refused'),
    site,
  );
  expect([outcome, visits]).toEqual(['refused', []]);
  await expect.poll(() => takePageErrors().join()).toContain('Content Security Policy');
});

test('the page cannot open a window', async () => {
  expect(await app.page.evaluate((url) => window.open(url), site)).toBeNull();
  expect(app.electron.windows()).toHaveLength(1);
});

test('every permission is denied, and the spellchecker is off', async () => {
  expect(await app.page.evaluate(() => Notification.requestPermission())).toBe('denied');
  expect(await app.electron.evaluate(({ session }) => session.defaultSession.isSpellCheckerEnabled())).toBe(
    false,
  );
});

test.each(['file:///notes.txt', 'javascript:void(0)', 'mailto:a@example.test'])(
  '%s is not opened as a link',
  async (url) => {
    await expect(app.call('desktop.openLink', { url })).rejects.toThrow('invalid');
  },
);

test('a page from elsewhere gets no answer from the host', async () => {
  const { electron, page } = await launchApp();
  const received = electron.evaluate(
    ({ BrowserWindow }) =>
      new Promise((resolve) => {
        BrowserWindow.getAllWindows()[0].webContents.ipc.on(
          'talaria:to-host',
          (_event, { method }) => method === 'desktop.copy' && resolve(true),
        );
      }),
  );
  await electron.evaluate(({ clipboard }) => clipboard.writeText('untouched'));
  await electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].loadURL('data:text/html,elsewhere'),
  );
  await page.evaluate(() =>
    window.talaria.send({ type: 'call', id: 1, method: 'desktop.copy', input: { text: 'changed' } }),
  );
  await received;
  expect(await electron.evaluate(({ clipboard }) => clipboard.readText())).toBe('untouched');
});

test('the page cannot navigate', async () => {
  const prevented = await app.electron.evaluate(
    ({ BrowserWindow }, url) =>
      new Promise((resolve) => {
        const [{ webContents }] = BrowserWindow.getAllWindows();
        webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented));
        webContents.executeJavaScript(`location.href = ${JSON.stringify(url)}`);
      }),
    site,
  );
  expect([prevented, visits]).toEqual([true, []]);
});

test('Chromium itself asks nothing of the network', async () => {
  const home = appHome();
  const log = join(home.folder, 'net-log.json');
  const { electron, page } = await launchApp({ home, args: [`--log-net-log=${log}`] });
  await page.getByRole('heading', { level: 1 }).waitFor();
  await electron.close();
  const { events } = JSON.parse(readFileSync(log, 'utf8'));
  expect(events.flatMap(({ params }) => params?.url ?? params?.host ?? [])).toEqual([]);
});
