import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { launchApp } from '../../support/desktop';
import { expectFlawless } from '../../support/flawless';
import { configFile, fixtureLines, keyRow, toastWith, undoToast } from '../../support/forms';
import { MODEL_KEY, startProvider } from '../../support/model-provider';
import { button, command, region, shows, tryTool } from '../../support/panel';

const CONFIG = `mcp_servers:
  lab:
${fixtureLines()}  spare:
    command: spare
    enabled: false
    env:
      BANNER: |
        one
        two
`;
const PEM = '-----BEGIN KEY-----\nbWFkZSB1cA==\n-----END KEY-----\n';
let app, page, file, provider;

beforeAll(async () => {
  provider = await startProvider({ cleanUp: () => {} });
  app = await launchApp({ config: CONFIG });
  ({ page } = app);
  file = configFile(app.configPath);
  await app.resize(900, 600);
  await shows(page.getByRole('contentinfo'), '1 of 2 connected');
});
afterEach(async () => {
  const dismiss = button(page.getByRole('region', { name: /F8/ }), 'Dismiss');
  await dismiss.evaluateAll((buttons) => buttons.forEach((one) => one.click()));
});
afterAll(() => provider.stop());

const dialog = () => page.getByRole('dialog');
const servers = () => parse(file.read()).mcp_servers;
const clickOutside = () => page.mouse.click(10, 590);
const goByMenu = (label) =>
  app.electron.evaluate(({ Menu }, label) => {
    const { submenu } = Menu.getApplicationMenu().items.find((menu) => menu.label === 'Go');
    submenu.items.find((item) => item.label === label).click();
  }, label);

async function paste(field, text) {
  await app.call('desktop.copy', { text });
  await field.focus();
  await page.keyboard.press('ControlOrMeta+v');
}

async function startAdding(snippet) {
  await command(page, 'Go to Servers');
  await button(page, 'Add server').click();
  await dialog()
    .getByLabel('Command, URL or snippet')
    .fill(JSON.stringify({ mcpServers: snippet }));
}

test('a dialog with typed text asks before a click outside, Escape or its cross closes it', async () => {
  await button(page, 'Add server').click();
  await dialog().waitFor();
  await page.keyboard.press('Escape');
  await dialog().waitFor({ state: 'detached' });

  await button(page, 'Add server').click();
  const box = dialog().getByLabel('Command, URL or snippet');
  await box.fill('npx some');
  for (const slip of [clickOutside, () => page.keyboard.press('Escape')]) {
    await slip();
    await shows(dialog().getByRole('alert'), 'Discard what you typed?');
    await page.keyboard.press('Escape');
    await page.keyboard.type('-more');
  }
  expect(await box.inputValue()).toBe('npx some-more-more');
  await button(dialog(), 'Close').click();
  await expectFlawless(app);
  await app.screenshot('discard-question');
  await button(dialog(), 'Discard').click();
  await dialog().waitFor({ state: 'detached' });
});

test('a one-time token outlasts a click outside and a change of page', async () => {
  await command(page, 'Go to Agents');
  await button(page, 'Add agent').click();
  await dialog().getByLabel('Name', { exact: true }).fill('script');
  await page.keyboard.press('Enter');
  await button(dialog(), 'Done').waitFor();
  await clickOutside();
  await button(dialog(), 'Keep open').click();
  await goByMenu('Settings');
  await shows(dialog(), 'The token is not shown again. Close anyway?');
  await app.screenshot('token-question');
  await button(dialog(), 'Discard').click();
  await shows(page.getByRole('heading', { level: 1 }), 'Settings');
});

test('what is typed for a server outlasts edits of the paste, but never goes to another program', async () => {
  const entry = { command: 'first', enabled: false, env: { API_KEY: 'YOUR_API_KEY' } };
  const edit = (snippet) =>
    dialog()
      .getByLabel('Command, URL or snippet')
      .fill(JSON.stringify({ mcpServers: snippet }));
  const key = (name) => dialog().getByRole('listitem', { name }).getByLabel('API_KEY').first();
  await startAdding({ one: entry });
  await paste(key('one'), PEM);
  await edit({ other: { ...entry, command: 'second' } });
  expect(await key('other').inputValue()).toBe('');
  await edit({ signer: { ...entry, timeout: 9 }, other: { ...entry, command: 'second' } });
  expect(await key('signer').inputValue()).toBe(PEM);
  expect(await key('other').inputValue()).toBe('');
  await app.screenshot('multi-line-key');
  await button(dialog(), 'Add 2 servers').click();
  await expect.poll(() => servers().signer?.env).toEqual({ API_KEY: '${SIGNER_API_KEY}' });
  expect(readFileSync(join(app.home.env.HERMES_HOME, '.env'), 'utf8')).toContain(JSON.stringify(PEM));
  // An empty placeholder is left out.
  expect(servers().other.env).toBeUndefined();
});

test('a whole address and a token with its scheme fill their placeholders once', async () => {
  const headers = { Authorization: 'Bearer YOUR_TOKEN' };
  await startAdding({ wiki: { url: 'https://your-company.example.invalid/mcp', headers, enabled: false } });
  await dialog().getByPlaceholder('YOUR_TOKEN').fill('Bearer made-up-token');
  expect(await button(dialog(), 'Add server').isDisabled()).toBe(true);
  await dialog().getByPlaceholder('your-company').fill('http://acme.example.invalid');
  await button(dialog(), 'Add server').click();
  await expect.poll(() => servers().wiki?.url).toBe('http://acme.example.invalid/mcp');
  expect(servers().wiki.headers.Authorization).toMatch(/^Bearer \$\{\w+\}$/);
  expect(readFileSync(join(app.home.env.HERMES_HOME, '.env'), 'utf8')).toContain('=made-up-token');
});

test('unsaved settings follow a rename, with their line breaks and a number such as .5', async () => {
  await command(page, 'spare › Settings');
  await keyRow(page, 'env').locator('textarea').fill('one\ntwo\nthree\n');
  await page.getByRole('searchbox').fill('connect_timeout');
  await keyRow(page, 'connect_timeout').getByRole('textbox').fill('.5');
  await button(page, 'Actions for spare').click();
  await page.getByRole('menuitem', { name: 'Rename' }).click();
  await dialog().getByRole('textbox').fill('reserve');
  await page.keyboard.press('Enter');
  await shows(page.getByRole('heading', { level: 1 }), 'reserve');
  await button(page, 'Save').click();
  await expect
    .poll(() => servers().reserve)
    .toMatchObject({ connect_timeout: 0.5, env: { BANNER: 'one\ntwo\nthree\n' } });
});

test('Try it keeps its tool, filter, form and result while the user is elsewhere', async () => {
  await tryTool(page, 'lab', 'echo', { text: 'still here' });
  await command(page, 'Go to Settings');
  await command(page, 'lab › Tools');
  await shows(region(page, 'Last result'), 'still here');
  expect(await page.getByRole('searchbox').inputValue()).toBe('echo');
  expect(await region(page, 'Try it').getByLabel('text', { exact: true }).inputValue()).toBe('still here');
});

test('the first of two tool switches is undone, and then the second', async () => {
  const before = file.read();
  await page.getByRole('searchbox').fill('');
  for (const tool of ['crash', 'echo']) {
    await page.getByRole('searchbox').fill(tool);
    await page.getByRole('switch', { name: `Offer ${tool} to agents` }).click();
    await toastWith(page, tool).waitFor();
  }
  await undoToast(page, 'crash');
  await expect.poll(() => servers().lab.tools).toEqual({ exclude: ['echo'] });
  await undoToast(page, 'echo');
  await file.becomes(before);
});

test('a new secret replaces one of its name only when told, and keeps its lines', async () => {
  await app.call('secrets.set', { name: 'SIGNING', value: 'the-first-value', place: 'keychain' });
  const env = { op: 'set', server: 'lab', path: ['env', 'GIVEN'], value: '${SIGNING}' };
  await app.call('config.edit', { operations: [env] });
  await command(page, 'Go to Settings');
  await button(page, 'Add a secret').click();
  await dialog().getByLabel('Name', { exact: true }).fill('SIGNING');
  await paste(dialog().getByLabel('Value', { exact: true }), PEM);
  await shows(dialog(), 'SIGNING already has a value');
  expect(await button(dialog(), 'Save').isDisabled()).toBe(true);
  await expectFlawless(app);
  await app.screenshot('secret-taken');
  await dialog().getByRole('checkbox').check();
  await button(dialog(), 'Save').click();
  const given = async () => (await app.call('tools.call', { name: 'mcp_lab_env', argumentsJson: '{}' })).json;
  await expect.poll(given).toMatch(/BEGIN KEY-----\\+nbWFkZSB1cA==\\+n-----END/);
});

test('a busy port and another app’s file are refused, and nothing changes', async () => {
  const other = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  const { settings } = (await app.call('state.snapshot')).slices;
  await page.getByLabel('Port', { exact: true }).fill(String(other.address().port));
  await button(page, 'Apply').click();
  await shows(region(page, 'Gateway').getByRole('alert'), 'is in use by another program');
  await app.screenshot('busy-port');

  const path = join(app.home.folder, 'claude_desktop_config.json');
  writeFileSync(path, '{ "preferences": {} }');
  await app.electron.evaluate(({ dialog }, path) => {
    dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
  }, path);
  await button(page, 'Choose…').click();
  await toastWith(page, 'is another app’s file').waitFor();
  expect((await app.call('state.snapshot')).slices.settings).toEqual(settings);
});

test('a failed prompt comes back, and the model’s key moves to a new address only when told', async () => {
  const setting = { api: 'openai', model: 'small', otherModels: [], key: MODEL_KEY };
  await app.call('model.save', { ...setting, baseUrl: `${provider.url}/mistyped` });
  await command(page, 'Go to Ask');
  await page.getByRole('textbox').fill('a long question');
  await page.keyboard.press('Enter');
  await page.getByRole('main').getByRole('alert').waitFor();
  await expect.poll(() => page.getByRole('textbox').inputValue()).toBe('a long question');

  await button(page, 'New chat').click();
  const toast = await toastWith(page, 'Undo').boundingBox();
  expect(toast.y + toast.height).toBeLessThanOrEqual((await page.getByRole('textbox').boundingBox()).y);
  await app.screenshot('ask-toast');

  await command(page, 'Go to Settings');
  await region(page, 'Model')
    .getByRole('button', { name: /Change/ })
    .click();
  await dialog().getByLabel('Base URL').fill(provider.url);
  expect(await button(dialog(), 'Save').isDisabled()).toBe(true);
  await expectFlawless(app);
  await app.screenshot('model-key');
  await button(dialog(), 'Use the saved key here').click();
  await button(dialog(), 'Save').click();
  await dialog().waitFor({ state: 'detached' });
  expect((await app.call('state.snapshot')).slices.model).toMatchObject({ hasKey: true });
  expect(await app.call('model.test')).toMatchObject({ model: expect.stringContaining('small') });
});
