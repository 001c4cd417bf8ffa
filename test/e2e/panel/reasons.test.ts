import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchApp } from '../../support/desktop';
import { expectFlawless } from '../../support/flawless';
import { button, command, serverRow, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

const locked = createServer((_, response) => response.writeHead(401).end());
let app, page;

beforeAll(async () => {
  await once(locked.listen(0, '127.0.0.1'), 'listening');
  const script = (code) => ({ command: process.execPath, args: ['-e', code] });
  const servers = {
    thrower: script('throw new Error("DATABASE_URL is not set")'),
    printer: script('console.log("Give me a folder to serve"); process.exitCode = 2'),
    mute: script('process.exitCode = 3'),
    locked: {
      url: `http://127.0.0.1:${locked.address().port}/mcp`,
      headers: { Authorization: 'Bearer old' },
    },
    bare: { url: '127.0.0.1:9/mcp' },
    notion: fixture({ toolCount: 1000, builtIns: false }),
  };
  app = await launchApp({ config: { mcp_servers: servers } });
  page = app.page;
  await shows(page.getByRole('contentinfo'), '1 of 6 connected');
  await app.resize(900, 600);
});
afterAll(() => void locked.close());

test('a crash shows its reason at once, and it and a 401 offer the settings', async () => {
  await app.screenshot('prompts-crashes');
  for (const [name, reason] of [
    ['thrower', 'Error: DATABASE_URL is not set'],
    ['printer', 'Give me a folder to serve'],
    ['mute', 'It printed nothing'],
    ['locked', 'HTTP 401'],
  ]) {
    await command(page, `${name} › Overview`);
    await shows(page.getByRole('main').locator('[role=alert], [role=status]'), reason);
    await button(page, 'Edit settings').waitFor();
    if (name === 'thrower') await app.screenshot('prompts-crash');
  }
  await command(page, 'Go to Servers');
  await expectFlawless(app);
});

test('a url with no scheme is shown where it is to be corrected', async () => {
  await button(serverRow(page, 'bare'), 'Edit settings').click();
  await shows(page.getByRole('main'), 'must be a web address');
  await expect
    .poll(() => page.locator('input, textarea').evaluateAll((fields) => fields.map(({ value }) => value)))
    .toContain('127.0.0.1:9/mcp');
  await app.screenshot('prompts-url');
});

test('the palette does not turn off a server that it was asked to turn on', async () => {
  const before = readFileSync(app.configPath, 'utf8');
  await command(page, 'turn on notion');
  await shows(page.getByRole('heading', { level: 1 }), 'notion');
  expect(readFileSync(app.configPath, 'utf8')).toBe(before);
});

test('the palette finds one tool among a thousand, and lists only a screenful or two', async () => {
  await page.keyboard.press('ControlOrMeta+k');
  await page.keyboard.type('notion tool');
  await expect.poll(() => page.getByRole('dialog').getByRole('option').count()).toBe(60);
  await app.screenshot('prompts-palette');
  await expectFlawless(app);
  await page.getByRole('dialog').getByRole('combobox').fill('tool_987');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'tool_987', exact: true }).waitFor();
});
