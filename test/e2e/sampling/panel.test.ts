import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CLI } from '../../support/cli';
import { launchApp } from '../../support/desktop';
import { notifications } from '../../support/desktop-screen';
import { expectFlawless } from '../../support/flawless';
import { MODEL_KEY, NEVER, startProvider } from '../../support/model-provider';
import { button, command, openTool, region, shows, tryTool } from '../../support/panel';
import { HELLO } from '../../support/sampling';
import { everythingServer, filesystemServer, fixture } from '../../support/servers';

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'files-')));
let app, page, provider;

beforeAll(async () => {
  provider = await startProvider({ cleanUp: () => {} });
  const lab = fixture({}, { supports_parallel_tool_calls: true });
  app = await launchApp({
    config: { mcp_servers: { everything: everythingServer(), files: filesystemServer(folder), lab } },
  });
  page = app.page;
  await app.resize(900, 600);
  await shows(page.getByRole('contentinfo'), '3 of 3 connected');
});
afterAll(() => provider.stop());

const main = () => page.getByRole('main');
const dialog = () => page.getByRole('dialog');
const request = (method, params) =>
  app.call('tools.call', { name: 'mcp_lab_ask', argumentsJson: JSON.stringify({ method, params }) });

test('with no model, Ask offers to choose one, which is listed, tested and saved', async () => {
  await command(page, 'Go to Sampling');
  await shows(main(), 'No model is set up');
  await expectFlawless(app);
  await command(page, 'Go to Ask');
  await shows(main(), 'Ask needs a model');
  await button(page, 'Choose a model').click();
  await dialog().getByLabel('Provider').selectOption('other');
  await button(dialog(), 'Save').click();
  await shows(dialog(), 'Enter an http(s) address');
  await dialog().getByLabel('Base URL').fill(provider.url);
  await dialog().getByLabel('API key').fill(MODEL_KEY);
  await button(dialog(), 'List models').click();
  await shows(dialog(), 'The provider has 2 models');
  await dialog().getByLabel('Default model').fill('small');
  await button(dialog(), 'Test').click();
  await shows(dialog(), 'It works: small answered');
  await expectFlawless(app);
  await button(dialog(), 'Save').click();
  await shows(main(), 'Try your servers with your model');
  await command(page, 'Go to Settings');
  await shows(region(page, 'Model'), 'Its key is in the keychain');
  await expectFlawless(app);
});

test('the everything server samples from the panel, and its first use is notified', async () => {
  const result = await tryTool(page, 'everything', 'trigger-sampling-request', { prompt: 'Hi' });
  await shows(result, 'Hello from the model');
  if (process.platform !== 'linux') return;
  await expect.poll(notifications.count).toBeGreaterThan(0);
  expect(notifications.dismiss().title).toBe('everything used a model for the first time');
});

test('the meter shows 10 of 10, and a limit edited in place binds at once', async () => {
  await command(page, 'Go to Sampling');
  await main().getByRole('button', { name: /^lab/ }).click();
  await Promise.all(Array.from({ length: 12 }, () => request('sampling/createMessage', HELLO)));
  await shows(region(page, 'lab'), /10 of 10\s+Next slot in \d+ s[^]*300 of 500,000[^]*Too many requests: 2/);
  await shows(region(page, 'Recent requests'), /Answered\s+small\s+30 tokens/);

  const limit = page.getByLabel('Requests a minute');
  await limit.fill('none');
  await limit.press('Enter');
  await shows(region(page, 'Limits'), 'Enter a whole number, 1 or more.');
  await expectFlawless(app);
  await limit.fill('1,000');
  await limit.press('Enter');
  await shows(region(page, 'lab'), 'of 1,000');
  expect(readFileSync(app.configPath, 'utf8')).toContain('max_rpm: 1000');
  expect((await request('sampling/createMessage', HELLO)).json).toContain('Hello from the model');

  await page.getByRole('switch', { name: 'May sample' }).click();
  await shows(main().getByRole('button', { name: /^lab/ }), 'Off');
  await shows(page.getByRole('contentinfo'), '3 of 3 connected');
  expect((await request('sampling/createMessage', HELLO)).json).toContain('switched off');
  await region(page, 'Recent requests').scrollIntoViewIfNeeded();
  await expectFlawless(app);
});

test('the everything server’s form is checked, and its answer reaches the server', async () => {
  await openTool(page, 'everything', 'trigger-elicitation-request');
  await button(page, 'Run').click();
  await dialog().getByLabel('String', { exact: true }).fill('Ada');
  await expectFlawless(app);
  await dialog().getByLabel('String with email format').fill('not an address');
  await button(dialog(), 'Send').click();
  await shows(dialog(), 'Enter an email address.');
  await expectFlawless(app);
  await dialog().getByLabel('String with email format').fill('ada@example.com');
  await button(dialog(), 'Send').click();
  await shows(region(page, 'Result'), /Name: Ada[^]*ada@example.com/);
});

test('a URL is shown, opens only on a click, and only if it is http(s)', async () => {
  await app.electron.evaluate(({ shell }) => {
    globalThis.opened = [];
    shell.openExternal = async (url) => void globalThis.opened.push(url);
  });
  const opened = () => app.electron.evaluate(() => globalThis.opened);
  await openTool(page, 'everything', 'trigger-url-elicitation', { url: 'https://example.com/pay?order=1' });
  await button(page, 'Run').click();
  await shows(dialog(), 'https://example.com/pay?order=1');
  await expectFlawless(app);
  expect(await opened()).toEqual([]);
  await button(dialog(), 'Open in the browser').click();
  await shows(region(page, 'Result'), 'User completed');
  expect(await opened()).toEqual(['https://example.com/pay?order=1']);

  const answer = request('elicitation/create', {
    mode: 'url',
    message: '<b>Open</b>',
    url: 'file:///notes.txt',
  });
  await shows(dialog(), /<b>Open<\/b>[^]*will not open it/);
  expect(await button(dialog(), 'Open in the browser').count()).toBe(0);
  await button(dialog(), 'Decline').click();
  expect((await answer).json).toContain('decline');
});

test('Ask shows each call of a two-tool task, changes the file, stops on request and runs its commands', async () => {
  const path = join(folder, 'plan.txt');
  provider.script(
    {
      text: 'I will write it.',
      calls: [{ name: 'mcp_files_write_file', args: { path, content: 'Ship it' } }],
    },
    { calls: [{ name: 'mcp_files_read_text_file', args: { path } }] },
    { text: 'The plan says: Ship it' },
    { text: 'Once upon a time', until: NEVER },
  );
  const say = async (words) => {
    await button(page, 'Send').waitFor();
    await page.getByLabel('Prompt').fill(words);
    await page.getByLabel('Prompt').press('Enter');
  };
  await command(page, 'Go to Ask');
  await say('Write a plan and read it back');
  await shows(main(), /mcp_files_write_file[^]*mcp_files_read_text_file[^]*The plan says: Ship it/);
  expect(readFileSync(path, 'utf8')).toBe('Ship it');
  await expectFlawless(app);

  await say('Tell a story');
  await shows(main(), 'Once upon a time');
  expect(JSON.stringify(provider.requests.at(-1).messages)).toContain('The plan says');
  await button(page, 'Stop').click();
  await shows(main(), 'Stopped.');
  await expect.poll(() => provider.aborted).toBe(1);
  await say('/reload-mcp');
  await shows(main(), 'Reloaded the config');
  await say('/tools');
  await shows(main(), 'mcp_everything_echo');
  await expectFlawless(app);
});

test.runIf(process.platform === 'linux')(
  'with the window closed, a question is notified and waits',
  async () => {
    const machine = { env: app.home.env, encoding: 'utf8' };
    notifications.dismiss();
    await page.close();
    const params = { message: 'Still there?', requestedSchema: { type: 'object', properties: {} } };
    const values = JSON.stringify({ method: 'elicitation/create', params });
    const answer = promisify(execFile)(process.execPath, [CLI, 'call', 'mcp_lab_ask', values], machine);
    await expect.poll(notifications.count, { timeout: 60_000 }).toBe(1);
    const reopened = app.electron.waitForEvent('window');
    notifications.click();
    page = await reopened;
    await shows(dialog(), 'Still there?');
    await button(dialog(), 'Send').click();
    expect((await answer).stdout).toContain('accept');
  },
);
