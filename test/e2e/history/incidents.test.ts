import { expect, test } from 'vitest';
import { appHome, launchApp } from '../../support/desktop';
import { expectFlawless } from '../../support/flawless';
import { callDetail, openHistory, seedHistory } from '../../support/history';
import { button, command, region, serverRow, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

const CRASH = 'Starting\nError: NOTES_TOKEN is not set\n    at main (server.js:3:9)\n\nNode.js v20.19.0\n';

test('Activity, Logs and the breaker say what is so', { timeout: 180_000 }, async () => {
  const servers = {
    'my-notes': fixture(),
    flaky: fixture({}, { timeout: 0.2, circuit_breaker: { threshold: 3, cooldown: 0.2 } }),
    broken: fixture({ exitAtStart: { code: 1, stderr: CRASH } }),
  };
  const home = appHome({ config: { mcp_servers: servers } });
  const output = Array.from({ length: 10_500 }, (_, index) => ({
    kind: 'stderr',
    text: index === 0 ? 'the needle' : `line ${index}`,
  }));
  await seedHistory(home.env.TALARIA_HOME, [
    [2, 'my-notes', callDetail({ tool: 'buried' })],
    ...output.map((line) => [1, 'my-notes', line]),
  ]);
  const app = await launchApp({ home });
  const { page } = app;
  await app.resize(900, 600);
  const call = (name: string, values = {}) =>
    app.call('tools.call', { name, argumentsJson: JSON.stringify(values) });
  const list = page.getByRole('group', { name: 'Events, newest first' });
  const search = page.getByRole('searchbox');
  const finds = async (text: string, expected: RegExp) => {
    await search.fill(text);
    const texts = () => page.getByRole('tabpanel').getByRole('listitem').allInnerTexts();
    await expect
      .poll(async () => (await texts()).map((row) => expected.test(row)).join(), {
        message: text,
        timeout: 20_000,
      })
      .toMatch(/^true(,true)*$/);
  };

  await shows(serverRow(page, 'flaky'), 'Connected');
  await call('mcp_flaky_hang');
  await shows(serverRow(page, 'flaky'), '1 call failed');
  await command(page, 'flaky › Overview');
  await shows(region(page, 'Circuit breaker'), '1 of 3');
  for (let more = 0; more < 2; more++) await call('mcp_flaky_hang');
  await shows(region(page, 'Circuit breaker').locator('[aria-current=step]'), 'Half-open');
  await call('mcp_flaky_hang');
  await shows(region(page, 'Circuit breaker'), /Failures in a row: 4\n/);
  await command(page, 'Go to Servers');
  await shows(serverRow(page, 'flaky'), 'Breaker half-open');
  await app.screenshot('incidents-servers');

  await call('mcp_my_notes_rpc_error', { message: '', data: { why: 'over quota' } });
  await call('mcp_my_notes_echo');
  await command(page, 'Go to Activity');
  await shows(list, /rpc_error · Error.*over quota/s);
  await app.screenshot('incidents-activity');
  await expectFlawless(app);
  await finds('my-notes', /Call/);
  await shows(list, 'buried');
  await finds('mcp_my_notes_echo', /echo/);
  await finds('Timed out', /hang · Timed out/);
  await finds('breaker half-open', /Breaker half-open/);
  await finds('broken exited', /exited with code 1.*Error: NOTES_TOKEN is not set$/s);
  await app.screenshot('incidents-crash');
  await app.call('settings.update', { language: 'zh-CN' });
  await finds('超时', /hang/);
  await finds('退出', /NOTES_TOKEN/);
  await app.call('settings.update', { language: 'en' });

  await search.fill('needle');
  await button(page, 'Look in everything').waitFor();
  await page.getByRole('tab', { name: 'Output' }).click();
  await shows(list, 'the needle');
  await page.getByRole('combobox', { name: 'Server' }).selectOption('my-notes');
  await page.getByLabel('Up to').fill('2099-01-02T03:04');

  await command(page, 'my-notes › Logs');
  await shows(page.getByRole('tabpanel'), 'Newest 10,000 lines');
  await search.fill('needle');
  await shows(page.getByRole('group', { name: 'Logs' }).locator('code'), /^the needle$/);
  await search.fill('absent');
  await shows(page.getByRole('tabpanel'), 'Every line in the history was searched');

  await command(page, 'Go to Activity');
  await shows(list.getByRole('listitem'), /^[^]*the needle$/);
  expect([
    await search.inputValue(),
    await page.getByRole('combobox', { name: 'Server' }).inputValue(),
    await page.getByLabel('Up to').inputValue(),
  ]).toEqual(['needle', 'my-notes', '2099-01-02T03:04']);

  await app.electron.close();
  const moves = await openHistory({ home: home.env.TALARIA_HOME }).list({ kinds: ['breaker'] });
  expect(moves.map(({ state }) => state)).toEqual(['open', 'half-open', 'open', 'half-open']);
});
