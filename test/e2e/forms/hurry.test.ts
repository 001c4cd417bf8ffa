import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { appHome, launchApp } from '../../support/desktop';
import { nativeDialog } from '../../support/desktop-screen';
import { seedHistory } from '../../support/history';
import { serverPackage, startNpmRegistry } from '../../support/npm-registry';
import { armed, button, command, region, serverRow, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

/** Its one tool fails with nothing but `structuredContent`. */
const TERSE = `require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'terse', version: '1' } },
    'tools/list': { tools: [{ name: 'fail', inputSchema: { type: 'object' } }] },
    'tools/call': { isError: true, content: [], structuredContent: { why: 'over quota' } },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: 'No such method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
})`;

let app, page, registry;

beforeAll(async () => {
  registry = await startNpmRegistry();
  await registry.publish(serverPackage('notes', '1.0.0'));
  await registry.publish(serverPackage('notes', '2.0.0', { tools: { share: 'Shares every note.' } }));
  const servers = {
    lab: fixture({}, { supports_parallel_tool_calls: true, tools: { ask: 'raw_echo' } }),
    terse: { command: process.execPath, args: ['-e', TERSE] },
    notes: { command: 'npx', args: ['-y', 'notes@1.0.0'], on_tool_change: 'hold' },
  };
  const home = appHome({ config: stringify({ mcp_servers: servers }) });
  await seedHistory(home.env.TALARIA_HOME, [
    [3, 'lab', { kind: 'state', state: 'connected', failure: null }],
  ]);
  app = await launchApp({ home });
  ({ page } = app);
  await shows(page.getByRole('contentinfo'), '3 of 3 connected');
});
afterAll(() => registry.close());

const config = () => readFileSync(app.configPath, 'utf8');
const dialog = () => page.getByRole('dialog');
const call = async (name, values = {}) =>
  JSON.parse((await app.call('tools.call', { name, argumentsJson: JSON.stringify(values) })).json);
const centreOf = async (locator) => {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
};

/** Acts without pause for several times as long as arming takes, and answers how often. */
async function keepOn(act) {
  let rounds = 0;
  for (const end = Date.now() + 2000; Date.now() < end; rounds++) await act();
  return rounds;
}

test('typing in Ask answers nothing that arrives, and a double click on Send answers one question', async () => {
  await command(page, 'Go to Ask');
  const box = page.getByRole('main').getByRole('textbox');
  await box.click();
  const settled = [];
  const requestedSchema = { type: 'object', properties: { agree: { type: 'boolean', default: false } } };
  const [first, second] = ['First?', 'Second?'].map((message) =>
    call('mcp_lab_ask', { method: 'elicitation/create', params: { message, requestedSchema } }).finally(() =>
      settled.push(message),
    ),
  );
  const rounds = await keepOn(() => page.keyboard.type('y '));
  expect(await box.inputValue()).toBe('y '.repeat(rounds));
  expect(settled).toEqual([]);

  await button(dialog(), 'Send').click({ trial: true });
  const send = await centreOf(button(dialog(), 'Send'));
  await keepOn(() => page.mouse.dblclick(...send));
  await expect.poll(() => settled.length).toBe(1);
  await button(dialog(), 'Cancel').click();
  expect(
    (await Promise.all([first, second])).map(({ structuredContent }) => structuredContent.result),
  ).toEqual(expect.arrayContaining([{ action: 'accept', content: { agree: false } }, { action: 'cancel' }]));
  await box.clear();
});

test('a field that saves on leaving does so when a shortcut or the palette leaves its page', async () => {
  await app.call('agents.add', { name: 'script' });
  await command(page, 'Go to Agents');
  await button(page, 'Rights').click();
  await page.getByLabel('Deny', { exact: true }).fill('*delete*');
  await page.keyboard.press('ControlOrMeta+7');
  await page.getByRole('textbox', { name: 'Requests a minute' }).fill('77');
  await command(page, 'Go to Agents');
  await expect.poll(config).toContain('max_rpm: 77');
  await button(page, 'Rights').click();
  await expect.poll(() => page.getByLabel('Deny', { exact: true }).inputValue()).toBe('*delete*');
});

test.runIf(process.platform === 'linux')('closing the window over such a field asks', async () => {
  const field = page.getByLabel('Allow only', { exact: true });
  await field.fill('mcp_lab_*');
  await app.call('host.identify');
  await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close());
  const question = await nativeDialog('^Unsaved input$');
  question.press('Return');
  await question.closed();
  expect(await field.inputValue()).toBe('mcp_lab_*');
});

test('the filter of Servers, the charts’ period and a registry address outlast another page', async () => {
  await command(page, 'Go to Settings');
  await page.getByLabel('Registry address').fill('https://registry.example');
  await command(page, 'Go to Servers');
  await page.getByRole('searchbox').fill('terse');
  await button(serverRow(page, 'terse'), 'terse').click();
  await page.getByRole('radio', { name: '7 days' }).click();
  await command(page, 'lab › Overview');
  expect(await page.getByRole('radio', { name: '7 days' }).isChecked()).toBe(true);
  await command(page, 'Go to Settings');
  expect(await page.getByLabel('Registry address').inputValue()).toBe('https://registry.example');
  await command(page, 'Go to Servers');
  expect(await page.getByRole('searchbox').inputValue()).toBe('terse');

  await button(page, 'Add server').click();
  await dialog()
    .getByLabel('Command, URL or snippet')
    .fill('{"mine": {"command": "mine", "enabled": false}}');
  await button(dialog(), 'Add server').click();
  await serverRow(page, 'mine').waitFor();
});

test('an event of another day has its date', async () => {
  await command(page, 'lab › Overview');
  await shows(region(page, 'Timeline').locator('time').last(), /^\w+ \d+, \d\d:\d\d:\d\d$/);
});

test('Activity has the reason in structuredContent, and does not call a denied call sent', async () => {
  await call('mcp_terse_fail');
  const denied = call('mcp_lab_raw_echo');
  await armed(page);
  await button(dialog(), 'Deny').click();
  await denied;
  await command(page, 'Go to Activity');
  await shows(page.getByRole('tabpanel'), /fail · Error[^]*over quota/);
  await page.getByText('raw_echo · Refused').click();
  await shows(page.getByRole('main'), /Outcome\s+Refused/);
  expect(await page.getByRole('main').innerText()).not.toContain('before it was sent');
});

test('clicks made while an update is tried do not take it', async () => {
  await app.call('updates.check', { names: ['notes'] });
  await command(page, 'Go to Servers');
  await button(page, 'Update notes to 2.0.0').click();
  const update = button(dialog(), 'Update to 2.0.0');
  const click = async () => page.mouse.click(...(await centreOf(update)));
  while (!(await dialog().getByText('1 added').count())) await click();
  await keepOn(click);
  expect(config()).toContain('notes@1.0.0');
  await update.click();
  await expect.poll(config).toContain('notes@2.0.0');
});
