import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { appHome, launchApp } from '../../support/desktop';
import { expectFlawless } from '../../support/flawless';
import { button, command, region, serverRow, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

let app, page;

beforeAll(async () => {
  const notes = fixture({}, { lazy: true, idle_timeout_seconds: 1800 });
  const home = appHome({ config: { mcp_servers: { notes } }, env: { TALARIA_TOKEN_STORE: 'file' } });
  mkdirSync(home.env.TALARIA_HOME);
  writeFileSync(join(home.env.TALARIA_HOME, 'agents.json'), 'x');
  app = await launchApp({ home });
  page = app.page;
  await app.resize(900, 600);
});

test('a stored file that was set aside is named above every page, until it is dismissed', async () => {
  await shows(page.getByRole('main'), 'agents.json.damaged');
  await button(page, 'Dismiss').click();
  expect(await page.getByRole('main').innerText()).not.toContain('agents.json');
});

test('a lazy server says why it is idle, lists its stored tools, and starts and stops by hand', async () => {
  await shows(serverRow(page, 'notes'), /Idle\s+Starts when used\s+[\d,]+\s+\d+ tools/);
  await serverRow(page, 'notes').getByRole('img', { name: 'stored' }).waitFor();
  await command(page, 'notes › Overview');
  await shows(
    page.getByRole('main'),
    /set to start only when it is used[^]*Stops after 30 min without a call/,
  );
  await expectFlawless(app);
  await command(page, 'notes › Tools');
  await shows(page.getByRole('main'), /Listed from the stored catalog[^]*echo/);

  await button(page, 'Start now').click();
  await shows(page.getByRole('main'), /Connected\s+Stops in (30|29) min/);
  expect(await page.getByRole('main').innerText()).not.toContain('stored catalog');
  await button(page, 'Actions for notes').click();
  await page.getByRole('menuitem', { name: 'Stop until needed' }).click();
  await shows(page.getByRole('contentinfo'), '1 idle');
});

test('Settings says when the environment chooses the token store', async () => {
  await command(page, 'Go to Settings');
  await shows(region(page, 'Sign-in'), 'TALARIA_TOKEN_STORE=file');
  const choice = page.getByLabel('Keep OAuth tokens in');
  expect([await choice.inputValue(), await choice.isDisabled()]).toEqual(['file', true]);
});

test('a server that is answering a call refuses to be stopped', async () => {
  const hanging = app.call('tools.call', { name: 'mcp_notes_hang', argumentsJson: '{}' });
  await shows(page.getByRole('contentinfo'), '1 of 1 connected');
  await expect(app.call('servers.stop', { name: 'notes' })).rejects.toThrow('is in use');
  await app.call('servers.restart', { name: 'notes' });
  await hanging;
});
