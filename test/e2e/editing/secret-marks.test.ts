import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { launchApp } from '../../support/desktop';

test('the user says which values are secrets, on adding a server and afterwards', async () => {
  const { page, configPath, axe, screenshot } = await launchApp({ config: '' });
  const saved = () => parse(readFileSync(configPath, 'utf8'))?.mcp_servers?.db;
  const env = { DEMO_KEY: 'open-to-all', MYSQL_PASS: 'orchid', REGION: 'eu-west-1' };
  const db = { command: 'mcp-db', args: ['-p', 'hunter2'], env, disabled: true };
  await page.getByRole('button', { name: 'Add server', exact: true }).first().click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Command, URL or snippet').fill(JSON.stringify({ mcpServers: { db } }));
  await dialog.getByRole('button', { name: 'Secret values: 2 of 4' }).click();
  await dialog.getByLabel('env › DEMO_KEY').uncheck();
  await dialog.getByLabel('args › p').check();
  expect(await axe()).toEqual([]);
  await screenshot('secret-marks-add');
  await dialog.getByRole('button', { name: 'Add server', exact: true }).click();
  await expect.poll(saved).toMatchObject({
    args: ['-p', '${DB_P}'],
    env: { ...env, MYSQL_PASS: '${DB_MYSQL_PASS}' },
    secret_values: ['p'],
    plain_values: ['DEMO_KEY'],
  });

  await page.getByText('db', { exact: true }).click();
  await page.getByRole('tab', { name: 'Settings' }).click();
  await page.getByRole('button', { name: /^Secret values/ }).click();
  await page.getByLabel('env › REGION').click();
  await expect.poll(() => saved().secret_values).toEqual(['p', 'REGION']);
  await expect.poll(() => page.getByLabel('env › REGION').isChecked()).toBe(true);
  await screenshot('secret-marks-settings');
});
