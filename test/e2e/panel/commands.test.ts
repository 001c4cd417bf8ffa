import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { launchApp } from '../../support/desktop';
import { pressKeys } from '../../support/desktop-screen';
import { button, command, serverRow, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

let app, page;

beforeAll(async () => {
  const tools = ['read_note', 'read-note'].map((name) => ({ name, inputSchema: { type: 'object' } }));
  const servers = { notes: fixture({ tools }), off: { command: 'x', enabled: false, timout: 5 } };
  app = await launchApp({ config: { mcp_servers: servers } });
  page = app.page;
  await shows(page.getByRole('contentinfo'), '1 of 2 connected');
});

async function closeDialog(text) {
  await shows(page.getByRole('dialog'), text);
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

test('a name collision shows on the row of a server that has tools', async () => {
  await shows(serverRow(page, 'notes'), /is offered as .* because/);
});

test.each([
  ['zh-CN', '发现'],
  ['en', 'Discover'],
])('in %s, the Go menu opens the sidebar’s pages under the same names', async (language, discover) => {
  await app.call('settings.update', { language });
  await page.locator(`html[lang=${language}]`).waitFor();
  const [, ...pages] = await page.getByRole('navigation').getByRole('button').allInnerTexts();
  const labels = () =>
    app.electron.evaluate(({ Menu }) =>
      Menu.getApplicationMenu()
        .items.at(-1)
        .submenu.items.flatMap(({ label }) => label || []),
    );
  // Discover has no place in the sidebar, since it opens from Servers.
  await expect.poll(labels).toEqual([...pages, discover]);
  await app.electron.evaluate(({ Menu }) => Menu.getApplicationMenu().items.at(-1).submenu.items[1].click());
  await shows(page.getByRole('heading', { level: 1 }), pages[1]);
  await page.keyboard.press('ControlOrMeta+3');
  await shows(page.getByRole('heading', { level: 1 }), pages[2]);
});

// Keys that Playwright sends reach the page but not the menu.
test.runIf(process.platform === 'linux')(
  'the menu’s shortcuts open Settings, Add server and Import',
  async () => {
    pressKeys('ctrl+comma');
    await shows(page.getByRole('heading', { level: 1 }), 'Settings');
    pressKeys('ctrl+n');
    await closeDialog(/^Add/);
    pressKeys('ctrl+shift+n');
    await closeDialog(/^Import/);
  },
);

test.each([
  ['Add agent', /^Add .*agent/],
  ['Choose the model', 'Provider'],
])('“%s” in the palette opens its dialog', async (words, text) => {
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('dialog').getByRole('combobox').fill(words);
  await page.keyboard.press('Enter');
  await closeDialog(text);
});

test('the palette removes a server, and undoes that', async () => {
  const before = readFileSync(app.configPath, 'utf8');
  await command(page, 'Remove off');
  await shows(page.getByRole('contentinfo'), '1 of 1 connected');
  await command(page, 'Undo the last change');
  await expect.poll(() => readFileSync(app.configPath, 'utf8')).toBe(before);
});

test.each(['support bundle', 'Export OpenAI'])('the palette saves a file: %s', async (words) => {
  const filePath = join(app.home.folder, `${words}.json`);
  await app.electron.evaluate(({ dialog }, filePath) => {
    dialog.showSaveDialog = async () => ({ canceled: false, filePath });
  }, filePath);
  await command(page, words);
  await expect.poll(() => existsSync(filePath) && readFileSync(filePath, 'utf8')).toMatch('notes');
});

test('a problem’s line opens the Config page there', async () => {
  await button(page, '1 problem').click();
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^Line \d+$/ })
    .click();
  await shows(page.locator('.cm-activeLine'), 'timout');
  expect(await page.getByRole('dialog').count()).toBe(0);
});
