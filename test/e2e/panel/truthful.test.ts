import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { appFile } from '../../support/app-files';
import { appHome, launchApp } from '../../support/desktop';
import { filesHolding } from '../../support/files-holding';
import { expectFlawless } from '../../support/flawless';
import { seedHistory } from '../../support/history';
import { MODEL_KEY, NEVER, startProvider } from '../../support/model-provider';
import { button, command, openTool, region, run, serverRow, shows } from '../../support/panel';
import { HELLO } from '../../support/sampling';
import { fixture } from '../../support/servers';

const needs = (name) => ({ type: 'object', properties: { [name]: { type: 'string' } }, required: [name] });
const SCHEMAS = {
  one_of: { oneOf: [needs('id'), needs('path')] },
  any_of: { anyOf: [needs('id'), needs('path')] },
  all_of: { allOf: [needs('id'), needs('path')] },
  by_ref: { $ref: '#/$defs/input', properties: {}, $defs: { input: needs('id') } },
  takes_nothing: { properties: {} },
};
const OLD_ERROR = 'The model gave an empty answer.';
let app, page, home, provider;

const describeSend = (description) =>
  writeFileSync(
    join(home.folder, 'tools.json'),
    JSON.stringify([{ name: 'send', description, inputSchema: { type: 'object' } }]),
  );

beforeAll(async () => {
  provider = await startProvider({ cleanUp: () => {} });
  home = appHome();
  home.env.HOME = join(home.folder, 'user');
  mkdirSync(home.env.HOME);
  appFile('vscode', home.env).write();
  describeSend('Sends a message');
  const tools = Object.entries(SCHEMAS).map(([name, schema]) => ({
    name,
    inputSchema: { type: 'object', ...schema },
  }));
  const servers = {
    lab: fixture({ tools }, { sampling: { timeout: 3 } }),
    mail: fixture({ toolsFile: join(home.folder, 'tools.json') }, { lazy: true }),
  };
  writeFileSync(home.configPath, stringify({ model: provider.block(), mcp_servers: servers }));
  const asRelease1 = {
    outcome: 'error',
    reason: null,
    via: 'model',
    model: 'small',
    tokens: 0,
    ms: 9,
    first: true,
  };
  await seedHistory(home.env.TALARIA_HOME, [
    [0.01, 'lab', { kind: 'sampling', ...asRelease1, error: OLD_ERROR }],
  ]);

  // The first run stores the lazy server's tools.
  const first = await launchApp({ home });
  await shows(serverRow(first.page, 'mail'), /Idle[^]*\d+ tools/);
  await first.electron.close();
  app = await launchApp({ home });
  page = app.page;
  await app.resize(900, 600);
  await shows(serverRow(page, 'lab'), 'Connected');
});
afterAll(() => provider.stop());

const main = () => page.getByRole('main');
const call = (name, values = {}) => app.call('tools.call', { name, argumentsJson: JSON.stringify(values) });

test('a lazy server that changes while Talaria runs is not said to have changed while it did not', async () => {
  describeSend('Sends a message, and a copy');
  await call('mcp_mail_send');
  await command(page, 'Go to Refresh');
  await shows(main(), /Changed since it was last connected[^]*and a copy/);
  await app.screenshot('truthful-lazy');
});

test('only a tool that takes nothing has nothing to fill in', async () => {
  for (const tool of ['one_of', 'any_of']) {
    await openTool(page, 'lab', tool);
    await region(page, 'Try it').getByRole('textbox').fill('{"path":"a"}');
    expect(await main().innerText()).not.toContain('Nothing to fill in');
    await shows(await run(page), `${tool} {"path":"a"}`);
  }
  await app.screenshot('truthful-any-of');
  await openTool(page, 'lab', 'all_of', { id: '7', path: 'b' });
  await shows(await run(page), 'all_of {"id":"7","path":"b"}');
  await app.screenshot('truthful-all-of');
  await openTool(page, 'lab', 'by_ref', { id: '8' });
  await shows(await run(page), 'by_ref {"id":"8"}');
  await openTool(page, 'lab', 'takes_nothing');
  await shows(region(page, 'Try it'), 'Nothing to fill in');
});

test('the catalog keeps its search while the user is elsewhere', async () => {
  await command(page, 'Go to Tools');
  await page.getByRole('searchbox').fill('by_ref');
  await command(page, 'Go to Settings');
  await command(page, 'Go to Tools');
  expect(await page.getByRole('searchbox').inputValue()).toBe('by_ref');
});

test('an app is called connected only while it is, and each other state offers a next step', async () => {
  const row = (name) => region(page, 'Apps and their rights').getByRole('article', { name, exact: true });
  const isNotConnected = async (name, instead) => {
    await shows(row(name), instead);
    expect(await row(name).getByText('Connected', { exact: true }).count()).toBe(0);
  };
  // Only a server that the whole machine shares is reached with a token.
  await app.call('apps.connect', {
    app: 'vscode',
    move: true,
    share: [{ name: 'my-notes', scope: 'machine' }],
  });
  await app.call('apps.connect', { app: 'cursor' });
  await command(page, 'Go to Agents');
  await shows(row('VS Code'), /Connected\s+2 servers moved/);
  await isNotConnected('Cursor', /Not installed[^]*Disconnect…[^]*Install it and start it once/);

  await button(row('VS Code'), 'Rights').click();
  await row('VS Code').getByLabel('my-notes', { exact: true }).uncheck();
  await isNotConnected('VS Code', /Needs repair[^]*toolsets leave out “my-notes”[^]*plus 1 moved server/);
  await button(row('VS Code'), 'Rights').click();
  await app.screenshot('truthful-apps');
  await expectFlawless(app);
  await button(row('VS Code'), 'Repair…').click();
  await shows(page.getByRole('dialog'), 'To keep it, add the server to the agent’s toolsets');
  await button(page.getByRole('dialog'), 'Cancel').click();
  await button(row('VS Code'), 'Rights').click();
  await row('VS Code').getByLabel('my-notes', { exact: true }).check();
  await shows(row('VS Code'), /Connected\s+2 servers moved/);

  await app.call('agents.newToken', { name: 'vscode' });
  await isNotConnected('VS Code', /Repair…[^]*Its token was replaced/);

  writeFileSync(join(dirname(appFile('cursor', home.env).path), 'argv.json'), '{}');
  appFile('vscode', home.env).write('{ "servers": nope }');
  await button(page, 'Look again').click();
  await shows(row('Cursor'), /^Cursor\s+Connected/);
  await isNotConnected('VS Code', 'does not parse');
});

test('Talaria’s own sampling errors follow the language, and older ones still show', async () => {
  const sample = (params) => call('mcp_lab_ask', { method: 'sampling/createMessage', params });
  provider.script({ status: 401, text: `No such key as ${MODEL_KEY}` }, { text: 'Late', until: NEVER });
  // The server is told in English, whatever the window's language.
  expect((await sample(HELLO)).json).toContain('HTTP 401');
  await sample(HELLO);
  await sample({ ...HELLO, messages: [{ role: 'user', content: { type: 'video' } }] });

  await command(page, 'Go to Sampling');
  await main().getByRole('button', { name: /^lab/ }).click();
  await app.call('settings.update', { language: 'zh-CN' });
  await shows(main(), /不支持的内容类型：video[^]*3 秒后超时[^]*拒绝了密钥[^]*No such key as \[REDACTED\]/);
  await main().getByText(OLD_ERROR).scrollIntoViewIfNeeded();
  await app.screenshot('truthful-sampling-zh');
  await expectFlawless(app);

  await command(page, 'Go to Activity');
  await page.getByRole('searchbox').fill('sampling');
  await shows(main(), OLD_ERROR);
  await app.call('settings.update', { language: 'zh-CN' });
  await page.getByRole('searchbox').fill('拒绝了密钥');
  await expect.poll(() => page.getByRole('tabpanel').getByRole('listitem').count()).toBe(1);
  await page
    .getByRole('tabpanel')
    .getByText(/拒绝了密钥/)
    .click();
  await shows(main().locator('pre'), '拒绝了密钥');
  await app.screenshot('truthful-activity-zh');
  expect(filesHolding(home.env.TALARIA_HOME, [MODEL_KEY]).join()).not.toContain('history');
});
