import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchApp } from '../../support/desktop';
import { toastWith } from '../../support/forms';
import { serve } from '../../support/http-servers';
import { serverJson, startMcpRegistry } from '../../support/mcp-registry';
import { button, command, serverRow, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

let app, page, registry;
const dialog = () => page.getByRole('dialog');

beforeAll(async () => {
  registry = await startMcpRegistry();
  const config = { mcp_servers: { lab: fixture({}, { enabled: false }) } };
  app = await launchApp({ config, env: { TALARIA_REGISTRY_URL: registry.url } });
  ({ page } = app);
});
afterAll(() => registry.close());

test.each([
  ['Add server', 'dialog'],
  ['Actions for lab', 'menu'],
])('Escape closes what “%s” opened, and not a toast that came after it', async (name, role) => {
  const toasts = page.locator('[role=region] li');
  const toggle = await serverRow(page, 'lab').getByRole('switch').elementHandle();
  await button(page, name).click();
  await page.getByRole(role).waitFor();
  await toggle.evaluate((element) => element.click());
  await toasts.waitFor();
  await page.keyboard.press('Escape');
  await page.getByRole(role).waitFor({ state: 'detached' });
  await button(toastWith(page, 'lab'), 'Dismiss').click();
  await toasts.waitFor({ state: 'detached' });
});

test('a page’s shortcut asks before it takes a dialog’s text away, and a held Escape asks once', async () => {
  await command(page, 'Go to Agents');
  await button(page, 'Add agent').click();
  await dialog().getByLabel('Name', { exact: true }).fill('script');
  await page.keyboard.press('ControlOrMeta+1');
  await button(dialog(), 'Keep open').click();
  expect(await dialog().getByLabel('Name', { exact: true }).inputValue()).toBe('script');
  await page.keyboard.down('Escape');
  await page.keyboard.down('Escape');
  await page.keyboard.up('Escape');
  await button(dialog(), 'Discard').click();
});

test('Enter upon Enter in Discover installs nothing, and Stop does not turn into Cancel', async () => {
  const requests = [];
  // The first request waits for the test. The host then tries the other handshake, which is refused at once.
  const { url } = await serve((_seen, response) => {
    if (requests.push(response) > 1) response.writeHead(403).end();
  });
  registry.publish(
    serverJson('com.quill/notes', { packages: [], remotes: [{ type: 'streamable-http', url }] }),
  );
  const before = readFileSync(app.configPath, 'utf8');
  await command(page, 'Go to Discover');
  await page.getByRole('searchbox').fill('notes');
  await button(page, 'Install…').waitFor();
  const install = button(dialog(), 'Test and install');
  await page.keyboard.press('Enter');
  // The hands stay busy, however long the form takes to come.
  while (!(await dialog().locator('form input:focus').count())) await page.keyboard.press('Shift');
  for (let count = 0; count < 10; count++) await page.keyboard.press('Enter', { delay: 20 });
  await install.click({ trial: true });
  expect([requests.length, await button(dialog(), 'Stop the test').count()]).toEqual([0, 0]);

  await install.click();
  const { x, y } = await button(dialog(), 'Stop the test').boundingBox();
  await expect.poll(() => requests.length).toBe(1);
  requests[0].writeHead(403).end();
  await button(dialog(), 'Stop the test').waitFor({ state: 'detached' });
  await page.mouse.click(x + 60, y + 10);
  await shows(dialog(), 'HTTP 403');
  expect(readFileSync(app.configPath, 'utf8')).toBe(before);
});
