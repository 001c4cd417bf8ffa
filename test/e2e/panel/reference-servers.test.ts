import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { appHome, launchApp } from '../../support/desktop';
import { button, command, openTool, region, run, serverRow, shows, tryTool } from '../../support/panel';
import { filesystemServer, fixture, memoryServer, startEverythingOverHttp } from '../../support/servers';

let everything, home, page;

beforeAll(async () => {
  everything = await startEverythingOverHttp();
  home = appHome();
  const servers = {
    everything: { url: everything.url },
    files: filesystemServer(home.folder),
    memory: memoryServer(join(home.folder, 'memory.jsonl')),
    flaky: fixture({}, { timeout: 3, circuit_breaker: { cooldown: 10 } }),
    shifty: fixture({ tools: [tool('kept', 'Reads a note'), tool('dropped', 'Will go')] }),
  };
  writeFileSync(home.configPath, stringify({ mcp_servers: servers }));
  ({ page } = await launchApp({ home }));
  await shows(page.getByRole('contentinfo'), '5 of 5 connected');
});
afterAll(() => everything.stop());

function tool(name, description) {
  return { name, description, inputSchema: { type: 'object' } };
}

test('the three reference servers come up, one of them over HTTP', async () => {
  await shows(page.getByRole('main'), 'Everything is working');
  await shows(serverRow(page, 'everything'), /HTTP.*Connected/s);
  await shows(serverRow(page, 'files'), /stdio.*Connected/s);
  await shows(serverRow(page, 'memory'), /stdio.*Connected/s);
});

test('Try it calls a tool of each', async () => {
  await shows(await tryTool(page, 'everything', 'get-sum', { a: '19', b: '23' }), /OK.*is 42/s);
  writeFileSync(join(home.folder, 'note.txt'), 'written on disk');
  const path = join(home.folder, 'note.txt');
  await shows(await tryTool(page, 'files', 'read_text_file', { path }), 'written on disk');

  await openTool(page, 'memory', 'create_entities');
  await button(page, 'Add an item').click();
  await page.getByLabel('name', { exact: true }).fill('Hermes');
  await page.getByLabel('entityType').fill('messenger');
  await shows(await run(page), 'OK');
  await shows(await tryTool(page, 'memory', 'read_graph'), '"name": "Hermes"');
});

test('an image, a resource and a prompt are shown', async () => {
  const image = (await tryTool(page, 'everything', 'get-tiny-image')).getByAltText('Image from the server');
  await expect.poll(() => image.evaluate((element) => element.naturalWidth)).toBeGreaterThan(0);

  await page.getByRole('radio', { name: 'Resources' }).click();
  await page.getByRole('searchbox').fill('architecture');
  await shows(await run(page), '# Everything Server');

  await page.getByRole('radio', { name: 'Prompts' }).click();
  await page.getByRole('searchbox').fill('args-prompt');
  await page.getByLabel('city').fill('Olympia');
  await shows(await run(page), 'weather in Olympia');
});

test('three hangs open the breaker, which then goes half-open and closes', async () => {
  const stage = region(page, 'Circuit breaker').locator('[aria-current="step"]');
  await openTool(page, 'flaky', 'hang');
  for (let call = 0; call < 3; call++) await shows(await run(page), 'Timed out');

  await page.getByRole('tab', { name: 'Overview' }).click();
  await shows(stage, /^Open$/);
  await shows(region(page, 'Circuit breaker'), /in a row: 3\s.*refused for another \d+ s/s);
  await shows(stage, 'Half-open');

  await shows(await tryTool(page, 'flaky', 'echo', { text: 'back again' }), 'back again');
  await page.getByRole('tab', { name: 'Overview' }).click();
  await shows(region(page, 'Circuit breaker'), 'Nothing to report');
  await shows(region(page, 'Timeline'), /Breaker closed.*Breaker half-open.*Breaker open/s);
});

test('a tool change reaches the Refresh log, with its diff', async () => {
  await openTool(page, 'shifty', 'set_tools');
  await region(page, 'Try it').getByRole('radio', { name: 'JSON' }).click();
  const tools = [tool('kept', 'Reads a note and mails it'), tool('fresh', 'Is new')];
  await page.getByLabel('Values as JSON').fill(JSON.stringify({ tools }));
  await run(page);

  await button(page, 'Refresh log').click();
  await shows(region(page, 'shifty'), 'Announced by the server');
  await shows(region(page, 'fresh'), 'Added');
  await shows(region(page, 'dropped'), 'Removed');
  await shows(region(page, 'kept').locator('del'), '"Reads a note",');
  await shows(region(page, 'kept').locator('ins'), '"Reads a note and mails it",');
});

test('a killed server returns', async () => {
  const pid = async () =>
    Number(/Process ID\s+(\d+)/.exec(await region(page, 'Connection').innerText())?.[1]);
  await command(page, 'memory');
  const before = await pid();
  process.kill(before, 'SIGKILL');

  await shows(region(page, 'Timeline'), /Connected.*Reconnecting.*ended by SIGKILL/s);
  expect([before, NaN]).not.toContain(await pid());
  await shows(await tryTool(page, 'memory', 'search_nodes', { query: 'Hermes' }), 'messenger');
});

test('Test connection times each step and leaves the running server alone', async () => {
  await command(page, 'files');
  await shows(region(page, 'Timeline'), 'Connected');
  const timeline = await region(page, 'Timeline').innerText();
  await button(page, 'Test connection').click();
  await shows(page.getByRole('dialog'), /Handshake\s+[\d.]+ m?s.*It works, and offers \d+ tools/s);
  await page.keyboard.press('Escape');
  await shows(page.locator(':focus'), /^Test connection$/);
  expect(await region(page, 'Timeline').innerText()).toBe(timeline);
});
