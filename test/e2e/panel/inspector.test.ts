import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { launchApp } from '../../support/desktop';
import { expectFlawless } from '../../support/flawless';
import { button, command, openTool, region, run, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

const LONG = '1187654321098765433';
const shopFile = join(mkdtempSync(join(tmpdir(), 'shop-')), 'shop.mjs');

/** A server in the making, whose one tool is the expression `answer`. It writes JSON by hand to keep its digits. */
const writeShop = (answer: string) =>
  writeFileSync(
    shopFile,
    String.raw`
    import { createInterface } from 'node:readline';
    const schema = '{"properties":{"order":{"type":"integer"},"store":{"enum":[${LONG}]},"tags":{"type":"array"}}}';
    const question = '{"message":"Which?","requestedSchema":{"properties":{"card":{"type":"integer"},"till":{"type":"integer","default":${LONG}}}}}';
    const text = (text) => JSON.stringify({ content: [{ type: 'text', text }] });
    const send = (id, rest) => console.log('{"jsonrpc":"2.0","id":' + JSON.stringify(id) + ',' + rest + '}');
    const results = {
      initialize: () => '{"protocolVersion":"2025-06-18","capabilities":{"tools":{"listChanged":true}},"serverInfo":{"name":"shop","version":"1"},"instructions":"Refund an order only once."}',
      'tools/list': () => '{"tools":[{"name":"pay","_meta":{"ui":{"resourceUri":"ui://shop/pay"}}},{"name":"refund","inputSchema":' + schema + '}]}',
      'tools/call': (line) => text(${answer}),
    };
    let paying;
    createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      if (id === undefined) return;
      if (!method) return send(paying, '"result":' + text(line));
      if (params?.name === 'pay') return (paying = id), send('q', '"method":"elicitation/create","params":' + question);
      try {
        send(id, '"result":' + results[method](line));
      } catch (error) {
        send(id, '"error":' + JSON.stringify({ code: results[method] ? -32603 : -32601, message: error.message }));
      }
    });`,
  );

let app, page;
const call = (name, argumentsJson) => app.call('tools.call', { name, argumentsJson });
const tab = (name: string) => page.getByRole('tab', { name }).click();
const traffic = () => page.getByRole('group', { name: 'Traffic' });

async function openTraffic(server: string) {
  await command(page, `${server} › Traffic`);
  await shows(page.getByRole('main'), 'Recording');
}

beforeAll(async () => {
  writeShop('`Refunded ${ordre}`');
  const servers = {
    shop: { command: process.execPath, args: [shopFile] },
    lab: fixture({ resources: true, prompts: true }),
  };
  app = await launchApp({ config: { mcp_servers: servers } });
  page = app.page;
  await shows(page.getByRole('contentinfo'), '2 of 2 connected');
});

test('a failing call is seen in Traffic, its server mended and restarted, and the call run again', async () => {
  await openTraffic('shop');
  await app.screenshot('traffic-empty');
  await call('mcp_shop_refund', `{"order":${LONG},"store":${LONG}}`);
  const failed = traffic().getByRole('button', { name: /refund.*Failed/ });
  await failed.click();
  await shows(region(page, 'Request'), `"order": ${LONG}`);
  await shows(page.getByRole('main').getByRole('alert'), 'ordre is not defined');

  writeShop(String.raw`'Refunded ' + /"order":(\d+)/.exec(line)[1]`);
  await button(page, 'Restart and record').click();
  await shows(traffic(), /initialize[^]*notifications\/initialized[^]*tools\/list/);
  expect(await traffic().getByText('Failed').count()).toBe(1);
  await app.screenshot('traffic');
  await button(page, 'Run again').click();
  expect(await page.getByLabel('store').inputValue()).toBe(LONG);
  await shows(await run(page), `Refunded ${LONG}`);

  // Recording went on meanwhile, and Try it keeps what it had across tabs and a restart.
  await tab('Traffic');
  await page.getByRole('searchbox').fill('refunded');
  await shows(traffic().getByRole('listitem'), /^tools\/call refund[^]*panel[^]*s$/);
  const filePath = join(app.home.folder, 'saved.jsonl');
  await app.electron.evaluate(({ dialog }, filePath) => {
    dialog.showSaveDialog = async () => ({ canceled: false, filePath });
  }, filePath);
  await button(page, 'Save these messages').click();
  await shows(page.getByRole('region', { name: 'Notifications' }), 'Saved to');
  expect(readFileSync(filePath, 'utf8').trim().split('\n')).toEqual([
    expect.stringMatching(`"direction":"to-server".*"order":${LONG}`),
    expect.stringMatching(`"direction":"from-server".*Refunded ${LONG}`),
  ]);
  await app.call('servers.restart', { name: 'shop' });
  await openTool(page, 'shop', 'refund');
  expect(await page.getByLabel('order').inputValue()).toBe(LONG);
  await shows(region(page, 'Last result'), `Refunded ${LONG}`);
  await button(page, 'Definition').click();
  await shows(page.getByRole('group', { name: 'Definition' }), LONG);
  await app.screenshot('try-it-kept');
});

test('the Overview has the capabilities, the instructions and what model APIs would refuse', async () => {
  await tab('Overview');
  await shows(region(page, 'What it announces'), /tools\s+listChanged[^]*Refund an order only once/);
  await shows(region(page, 'Tool schemas'), /refund inputSchema.properties.tags\s+OpenAI wants “items”/);
  await region(page, 'Tool schemas').scrollIntoViewIfNeeded();
  await app.screenshot('overview-announces');
  await expectFlawless(app);
});

test('a tool says that it has an App, and its question keeps long integers', async () => {
  await openTool(page, 'shop', 'pay');
  await shows(page.getByRole('main'), 'does not run the App');
  await app.screenshot('tool-with-app');
  await button(page, 'Run').click();
  await page.getByLabel('card').fill('9223372036854775807');
  await page.keyboard.press('ControlOrMeta+Enter');
  await shows(region(page, 'Result'), new RegExp(`"card": 9223372036854775807,\\s+"till": ${LONG}`));
});

test('a template and a prompt are completed and read, and a resource is read again when it changes', async () => {
  const stats = async () => JSON.parse((await call('mcp_lab_stats', '{}')).json).structuredContent;
  const reads = async () => (await stats()).methods.filter((method) => method === 'resources/read').length;
  await command(page, 'lab › Tools');
  await page.getByRole('radio', { name: 'Resources' }).click();
  await page.getByRole('searchbox').fill('note');
  await page.getByLabel('id', { exact: true }).fill('al');
  await button(page, 'alps').click();
  await shows(await run(page), 'Note alps');

  await page.getByLabel('Read again when it changes').check();
  await expect.poll(async () => (await stats()).subscriptions).toEqual(['fixture://notes/alps']);
  const update = { method: 'notifications/resources/updated', params: { uri: 'fixture://notes/alps' } };
  await call('mcp_lab_notify', JSON.stringify(update));
  await expect.poll(reads, { timeout: 20_000 }).toBe(2);
  await app.screenshot('template');
  await expectFlawless(app);

  await page.getByRole('radio', { name: 'Prompts' }).click();
  await expect.poll(async () => (await stats()).subscriptions).toEqual([]);
  await page.getByRole('searchbox').fill('greet');
  await page.getByLabel('name', { exact: true }).fill('b');
  await button(page, 'beta').click();
  await shows(await run(page), /user\s+Say hello to beta/);
  await app.screenshot('prompt');
});

test('a flood and a huge message leave the window usable', async () => {
  await openTraffic('lab');
  const flooding = call('mcp_lab_flood', '{"stream":"notifications","lines":100000}');
  await shows(page.getByRole('main'), /[\d,]+ messages came too fast/);
  await page.getByRole('searchbox').fill('line 99999');
  await flooding;
  await shows(traffic().getByRole('listitem'), /^notifications\/message flood line 99999\n+[^\n]+$/);
  await page.getByRole('searchbox').clear();
  await call('mcp_lab_blob', '{"bytes":30000000}');
  await traffic().getByRole('button', { name: /blob/ }).click();
  await shows(region(page, 'Answer'), /28.6 MB, of which only the start was kept/);
  const rows = traffic().getByRole('listitem');
  expect(await rows.count()).toBeLessThan(100);
  expect(Number(await rows.first().getAttribute('aria-setsize'))).toBeLessThanOrEqual(5000);
  await app.resize(900, 600);
  await app.screenshot('traffic-flood');
  await expectFlawless(app);
});

test('recording ends with the server’s page, unless it is kept', async () => {
  const recorded = async () => (await app.call('traffic.read', { name: 'lab', after: 0 })).entries.length;
  await command(page, 'Go to Servers');
  await expect.poll(recorded).toBe(0);
  await openTraffic('lab');
  await page.getByRole('switch', { name: 'Keep recording' }).click();
  await command(page, 'Go to Servers');
  await call('mcp_lab_echo', '{"text":"while away"}');
  await openTraffic('lab');
  await shows(traffic(), 'tools/call echo');
});
