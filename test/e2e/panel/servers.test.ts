import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { appHome, launchApp } from '../../support/desktop';
import { button, command, serverRow, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

test('among 60 servers trouble comes first, with its cause, its evidence and a Retry that works', async () => {
  const home = appHome();
  const folder = join(home.folder, 'not-yet');
  const off = Array.from({ length: 58 }, (_, index) => [`off-${index}`, fixture({}, { enabled: false })]);
  const servers = {
    ...Object.fromEntries(off),
    missing: { command: 'no-such-program' },
    late: fixture({}, { cwd: folder }),
  };
  writeFileSync(home.configPath, stringify({ mcp_servers: servers }));
  const { page } = await launchApp({ home });

  await shows(page.getByRole('main'), '2 servers need attention');
  await shows(page.getByRole('article').first(), /missing.*“no-such-program” was not found.*Install it/s);
  expect(await page.getByRole('article').count()).toBeLessThan(40);
  await button(serverRow(page, 'missing'), 'Details').click();
  await shows(serverRow(page, 'missing').locator('pre'), process.env.PATH.split(delimiter)[0]);

  mkdirSync(folder);
  await button(serverRow(page, 'late'), 'Retry').click();
  await shows(page.getByRole('contentinfo'), '1 of 60 connected');
  await page.keyboard.press('ControlOrMeta+f');
  await page.keyboard.type('late');
  await shows(page.getByRole('article'), /^late.*Connected/s);
});

test('an open breaker shows on the row, and is reset from there', async () => {
  const flaky = fixture({}, { timeout: 0.1, circuit_breaker: { threshold: 1, cooldown: 600 } });
  const { page, call } = await launchApp({ config: { mcp_servers: { flaky } } });
  await shows(serverRow(page, 'flaky'), 'Connected');
  await call('tools.call', { name: 'mcp_flaky_hang', argumentsJson: '{}' });
  await shows(serverRow(page, 'flaky'), 'the breaker opened');
  await button(page, 'Reset breaker').click();
  await shows(page.getByRole('main'), 'Everything is working');
});

test('config problems show with their line, and a file that does not parse gets a banner', async () => {
  const config = 'mcp_servers:\n  notes:\n    command: x\n    enabled: false\n    timout: 5\n';
  const { page, configPath } = await launchApp({ config });
  await button(page, '1 problem').click();
  await shows(page.getByRole('dialog'), /timeout.*Line 5 · notes/s);
  await page.keyboard.press('Escape');

  writeFileSync(configPath, 'mcp_servers:\n  notes: [\n');
  await shows(page.getByRole('alert'), /last good version keeps running.*Line \d/s);
  await button(page, 'notes').click();
  writeFileSync(configPath, 'mcp_servers:\n');
  await shows(page.getByRole('main'), 'no longer in the config');
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('First run names the config, and runs the samples until the user leaves them', async () => {
  const home = appHome();
  // Stands in for npx, which would fetch the samples from the registry.
  const launch = `#!/bin/sh\nexec '${process.execPath}' '${fixture().args[0]}'\n`;
  writeFileSync(join(home.folder, 'npx'), launch, { mode: 0o755 });
  home.env.PATH = `${home.folder}${delimiter}${process.env.PATH}`;
  const { page } = await launchApp({ home });

  await shows(page.getByRole('main'), home.configPath);
  // HERMES_HOME outranks a chosen file.
  expect(await button(page, 'Choose a file…').count()).toBe(0);
  await button(page, 'Try the samples').click();
  await shows(page.getByRole('contentinfo'), '3 of 3 connected');
  await button(page, 'Leave the samples').click();
  await shows(page.getByRole('main'), 'Welcome to Talaria');

  await button(page, 'Try the samples').click();
  await shows(page.getByRole('contentinfo'), '3 of 3 connected');
  await button(page, 'Add server').click();
  const dialog = page.getByRole('dialog');
  await button(dialog, 'Leave the samples').click();
  await dialog
    .getByLabel('Command, URL or snippet')
    .fill('{"mine": {"command": "my-own-server", "enabled": false}}');
  await button(dialog, 'Add server').click();
  await expect.poll(() => readFileSync(home.configPath, 'utf8')).toContain('my-own-server');
});

test('First run switches to a chosen file, and Undo switches back', async () => {
  const home = appHome({ config: { mcp_servers: { chosen: fixture() } } });
  // Without HERMES_HOME, Hermes is looked for in the home folder, which here is an empty one.
  Object.assign(home.env, { HERMES_HOME: '', HOME: home.folder, USERPROFILE: home.folder });
  const { page, electron } = await launchApp({ home });
  await electron.evaluate(({ dialog }, path) => {
    dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
  }, home.configPath);

  await button(page, 'Choose a file…').click();
  await button(page, 'Undo').hover();
  await shows(serverRow(page, 'chosen'), 'Connected');
  await button(page, 'Undo').click();
  await shows(page.getByRole('main'), 'Talaria’s own config');
});

test('the language follows the setting, in the host’s sentences too', async () => {
  const { page } = await launchApp({ config: { mcp_servers: { missing: { command: 'no-such-program' } } } });
  await command(page, 'Language 简体中文');
  await shows(serverRow(page, 'missing'), /连接失败.*找不到命令/s);
  expect(await page.locator('html').getAttribute('lang')).toBe('zh-CN');
});
