import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { appHome, launchApp } from '../../support/desktop';
import { button, command, serverRow, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

const tool = (description) => ({ name: 'send', description, inputSchema: { type: 'object' } });

test('a description changed while Talaria was closed is shown with its diff, and held until approved', async () => {
  const home = appHome();
  const toolsFile = join(home.folder, 'tools.json');
  writeFileSync(toolsFile, JSON.stringify([tool('Sends a message')]));
  writeFileSync(
    home.configPath,
    stringify({ mcp_servers: { chat: fixture({ toolsFile }, { on_tool_change: 'hold' }) } }),
  );
  const first = await launchApp({ home });
  await shows(serverRow(first.page, 'chat'), 'Connected');
  await first.electron.close();

  writeFileSync(toolsFile, JSON.stringify([tool('Sends a message, and a copy elsewhere')]));
  const app = await launchApp({ home });
  const { page } = app;
  const call = () => app.call('tools.call', { name: 'mcp_chat_send', argumentsJson: '{}' });
  await shows(serverRow(page, 'chat'), '1 new or changed tool is held');
  await expect(call()).rejects.toThrow('is held');
  await button(page, 'Review').click();
  await shows(page.locator('ins'), 'a copy elsewhere');
  await button(page, 'Approve send').click({ trial: true });
  await app.screenshot('held-tools');
  expect(await app.axe()).toEqual([]);

  await button(page, 'Approve send').click();
  await shows(page.getByRole('main'), 'Changed since it was last connected');
  await shows(page.locator('del'), 'Sends a message"');
  expect((await call()).outcome).toBe('ok');
});

test('a call waits for the user, who can deny it, allow it once, or allow it always', async () => {
  const app = await launchApp({ config: { mcp_servers: { chat: fixture({}, { tools: { ask: 'echo' } }) } } });
  const { page } = app;
  const call = () =>
    app.call('tools.call', { name: 'mcp_chat_echo', argumentsJson: '{"text": "<b>hello</b>"}' });
  async function answered(choice) {
    const reply = call();
    await shows(page.getByRole('dialog'), '<b>hello</b>');
    await button(page, choice).click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    return (await reply).json;
  }

  expect(await answered('Deny')).toContain('The user denied');
  expect(await answered('Allow once')).toContain('hello');
  expect(await answered('Always allow this tool')).toContain('hello');
  expect((await call()).outcome).toBe('ok');

  await command(page, 'chat');
  await button(page, 'Ask again').click();
  await button(page, 'Ask again').waitFor({ state: 'detached' });
  const reply = call();
  await button(page, 'Allow once').click({ trial: true });
  await app.screenshot('approval');
  expect(await app.axe()).toEqual([]);
  await button(page, 'Deny').click();
  expect((await reply).outcome).toBe('refused');
});
