import { chmodSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { KEY_NAMES } from '#shared/config-keys';
import { launchApp } from '../../support/desktop';
import { configFile, fixtureLines, keyRow, toastWith, undoToast } from '../../support/forms';
import { button, command, region, shows } from '../../support/panel';
import { createProject } from '../../support/projects';
import { startEverythingOverHttp } from '../../support/servers';

const CONFIG = `usual: &usual
  connect_timeout: 45
mcp_servers:
  lab:
    <<: *usual
${fixtureLines()}    timeout: 30 # slow on Mondays
    env:
      MODE: quiet
      API_TOKEN: literal-secret-value
`;

async function openForm(config = CONFIG) {
  const app = await launchApp({ config });
  const { page } = app;
  await command(page, 'lab › Settings');
  const field = (key) => keyRow(page, key).getByRole('textbox');
  return { ...app, file: configFile(app.configPath), field, save: () => button(page, 'Save').click() };
}

test('every key has a field', async () => {
  const { page } = await openForm();
  await page.getByRole('searchbox').fill('e');
  const shown = () => page.locator('[role=group] code').allInnerTexts();
  const local = await shown();
  await page.getByRole('radio', { name: 'Remote URL' }).click();
  expect(new Set([...local, ...(await shown())])).toEqual(new Set(KEY_NAMES));
});

test('pasted lines stay lines, and a test follows the project that is chosen for it', async () => {
  const { page, electron, home, call, file, save } = await openForm(
    `${CONFIG}    cwd: \${workspaceFolder}\n`,
  );
  const { path } = createProject(home.folder, 'shop', {});
  await call('projects.untrust', { folder: path });
  await button(page, 'Test connection').click();
  await shows(page.getByRole('dialog'), 'only in a project');
  await page.getByLabel('Project', { exact: true }).selectOption({ label: 'shop' });
  await shows(page.getByRole('dialog'), 'It works');
  await button(page, 'Done').click();

  await electron.evaluate(({ clipboard }) => clipboard.writeText('one\ntwo'));
  await page.getByRole('textbox', { name: /MODE/ }).selectText();
  await page.keyboard.press('ControlOrMeta+v');
  await page.keyboard.type('!');
  await save();
  await expect.poll(() => parse(file.read()).mcp_servers.lab.env.MODE).toBe('one\ntwo!');
});

test('an invalid value is refused beside its field; a valid one is previewed, saved alone and undone', async () => {
  const { page, file, field, save } = await openForm();
  await field('timeout').fill('soon');
  await shows(keyRow(page, 'timeout').getByRole('alert'), 'must be a number of seconds');
  await save();
  await shows(page.getByRole('main'), 'Nothing was saved');
  expect(file.read()).toBe(CONFIG);

  await field('timeout').fill('90');
  await button(page, 'Review 1 change').click();
  await shows(page.getByRole('dialog').locator('ins'), /^ *timeout: 90 # slow on Mondays$/);
  await button(page.getByRole('dialog'), 'Save').click();
  await file.becomes(CONFIG.replace('timeout: 30', 'timeout: 90'));
  await undoToast(page, 'were saved');
  await file.becomes(CONFIG);
  await expect.poll(() => field('timeout').inputValue()).toBe('30');
});

test('a hand edit made while a form is open is not lost', async () => {
  const { page, file, field, save } = await openForm();
  await field('timeout').fill('90');
  await page.getByLabel('Value of MODE').fill('loud');
  file.editByHand('      MODE', '      # by hand\n      EXTRA: yes\n      MODE');
  file.editByHand('    env:', '    shared: no\n    env:');
  const byHand = file.read();
  await save();
  await file.becomes(byHand.replace('timeout: 30', 'timeout: 90').replace('quiet', 'loud'));
  expect(await page.getByLabel('Value of EXTRA').inputValue()).toBe('yes');
  await page.getByRole('searchbox').fill('shared');
  expect(await keyRow(page, 'shared').getByRole('switch').isChecked()).toBe(false);
});

test('a hand edit of the same key shows both values, and nothing is saved until the user picks', async () => {
  const { page, file, field, save } = await openForm();
  await field('timeout').fill('90');
  file.editByHand('timeout: 30', 'timeout: 55');
  await shows(keyRow(page, 'timeout'), /also changed in the file.*55/s);
  await save();
  await toastWith(page, 'Nothing was saved').waitFor();
  expect(file.read()).toContain('timeout: 55');
  await button(page, 'Keep mine').click();
  await save();
  await file.becomes(CONFIG.replace('timeout: 30', 'timeout: 90'));
});

test('what was typed outlasts another page, a read-only file and a file that does not parse', async () => {
  const { page, file, field, save, configPath } = await openForm();
  await field('timeout').fill('90');
  await command(page, 'Go to Tools');
  await command(page, 'lab › Settings');
  chmodSync(configPath, 0o444);
  await save();
  await shows(page.getByRole('tabpanel'), 'is read-only');
  chmodSync(configPath, 0o644);
  file.editByHand('usual: &', 'usual: [&');
  await save();
  await shows(page.getByRole('tabpanel'), 'does not parse');
  file.editByHand('usual: [&', 'usual: &');
  await save();
  await file.becomes(CONFIG.replace('timeout: 30', 'timeout: 90'));
});

test('an inherited value is marked and overridden in this entry alone; reset removes a key', async () => {
  const { page, file, field, save } = await openForm();
  await button(page, 'Connection and lifetime').click();
  await shows(keyRow(page, 'connect_timeout'), /Inherited.*Default: 60/s);
  await field('connect_timeout').fill('5');
  await button(page, 'Reset “Call timeout” to its default').click();
  await save();
  await file.becomes(`${CONFIG.replace(/ +timeout: 30.*\n/, '')}    connect_timeout: 5\n`);
});

test('a secret in the file never reaches the form, and a typed one never reaches the file', async () => {
  const { page, file, save, configPath, call } = await openForm();
  const envPath = join(dirname(configPath), '.env');
  expect(await page.getByLabel('Value of API_TOKEN').inputValue()).toBe('••••••••');
  await shows(region(page, 'Secrets'), envPath);
  await button(keyRow(page, 'env'), 'Add').click();
  await page.keyboard.type('DB_PASSWORD');
  await page.keyboard.press('Tab');
  await page.keyboard.type('typed-secret-value');
  expect(await page.getByLabel('Value of DB_PASSWORD').getAttribute('type')).toBe('password');
  await save();
  await shows(region(page, 'Secrets'), /DB_PASSWORD}\s+In \.env/);
  expect(file.read().replace(CONFIG, '')).toMatch(/^ +DB_PASSWORD: "?\$\{\w*DB_PASSWORD}"?\n$/);
  expect(readFileSync(envPath, 'utf8')).toContain('typed-secret-value');
  const { json } = await call('tools.call', { name: 'mcp_lab_env', argumentsJson: '{}' });
  expect(json).toMatch(/literal-secret-value.*typed-secret-value/);
});

test('Test connection tries the unsaved form, and a local server can become a remote one', async () => {
  const remote = await startEverythingOverHttp();
  onTestFinished(remote.stop);
  const { page, file, field } = await openForm();
  await field('command').fill('no-such-program');
  await button(page, 'Test connection').click();
  await shows(page.getByRole('dialog'), '“no-such-program” was not found');
  await button(page, 'Done').click();

  await page.getByRole('radio', { name: 'Remote URL' }).click();
  await field('url').fill(remote.url);
  await button(page, 'Test connection').click();
  await shows(page.getByRole('dialog'), 'It works');
  expect(file.read()).toBe(CONFIG);
  await button(page.getByRole('dialog'), 'Save').click();
  await expect
    .poll(() => parse(file.read(), { merge: true }).mcp_servers.lab)
    .toEqual({ connect_timeout: 45, timeout: 30, url: remote.url });
});

test('a broken entry is mended in the form, and what no field can mend leads to its line', async () => {
  const { page, field, save } = await openForm(
    `${CONFIG}    circuit_breaker:\n      cooldown: 1m\n    timout: 3\n`,
  );
  await shows(keyRow(page, 'circuit_breaker.cooldown').getByRole('alert'), 'must be a number');
  await field('circuit_breaker.cooldown').fill('60');
  await save();
  await shows(page.getByRole('contentinfo'), '1 of 1 connected');
  await button(page, 'Go to line 14').click();
  await shows(page.locator('.cm-activeLine'), 'timout: 3');
});
