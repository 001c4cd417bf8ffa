import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { createHistoryStore } from '#node/history/sqlite-store';
import { appHome, launchApp } from '../../support/desktop';
import { callDetail } from '../../support/history';
import { button, command, region, serverRow, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

const EARLIER = 1500;
const MARKUP = '=1+1 <img src=x> \x1b[31mred';

/** Calls of an earlier run, one a minute until now. */
async function recordEarlierRun(home: string) {
  mkdirSync(home);
  const store = createHistoryStore(home);
  const now = Date.now();
  const events = Array.from({ length: EARLIER }, (_, index) => ({
    id: index + 1,
    time: now - (EARLIER - index) * 60_000,
    server: index % 3 === 0 ? 'retired' : 'notes',
    level: index % 10 === 0 ? 'error' : 'info',
    ...callDetail({
      tool: `tool_${index}`,
      agent: index % 2 ? 'cursor' : 'claude',
      ms: 20 + ((index * 37) % 90),
    }),
    ...(index % 10 === 0 && { outcome: 'timeout', error: 'No answer in time' }),
  }));
  await store.append(events);
  await store.close();
}

describe('with a history from an earlier run', () => {
  let app, page;
  const list = () => page.getByRole('group', { name: 'Events, newest first' });
  const rows = () => list().getByRole('listitem');
  const choose = (name: string, label: string) =>
    page.getByRole('combobox', { name }).selectOption({ label });
  const call = (tool: string, text: string) =>
    app.call('tools.call', { name: `mcp_notes_${tool}`, argumentsJson: JSON.stringify({ text }) });
  const scrollToEnd = () => list().evaluate((element) => element.scrollTo({ top: element.scrollHeight }));

  async function openActivity() {
    await command(page, 'Go to Servers');
    await command(page, 'Go to Activity');
    await rows().first().waitFor();
  }

  // The system's own dialog is out of Playwright's reach.
  async function saveThrough(name: string, item: string) {
    const filePath = join(app.home.folder, name);
    await app.electron.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ canceled: false, filePath });
    }, filePath);
    await button(page, 'Export').click();
    await page.getByRole('menuitem', { name: item }).click();
    await shows(page.getByRole('region', { name: 'Notifications' }), filePath);
    return readFileSync(filePath, 'utf8');
  }

  beforeAll(async () => {
    const home = appHome({ config: { mcp_servers: { notes: fixture() } } });
    await recordEarlierRun(home.env.TALARIA_HOME);
    app = await launchApp({ home });
    page = app.page;
    await app.resize(900, 600);
    await shows(serverRow(page, 'notes'), 'Connected');
  });

  test('a server’s row shows its memory', async () => {
    await shows(serverRow(page, 'notes').getByRole('group', { name: 'Memory' }), /\d MB/);
    await app.screenshot('history-servers');
  });

  test('scrolling reaches the oldest event, with only the rows in sight rendered', async () => {
    await openActivity();
    await expect
      .poll(async () => (await scrollToEnd(), list().innerText()), { timeout: 60_000 })
      .toMatch(/tool_0\b/);
    expect(await rows().count()).toBeLessThan(40);
  });

  test('filters narrow the list together, and an export has every match', async () => {
    await openActivity();
    await choose('Server', 'retired');
    await choose('Agent', 'claude');
    await choose('Kind', 'Call');
    await choose('Outcome', 'Timed out');
    await expect.poll(() => rows().first().getAttribute('aria-setsize')).toBe('50');
    expect((await saveThrough('events.csv', 'CSV')).trimEnd().split('\r\n')).toHaveLength(51);

    await page.getByRole('searchbox').fill('TOOL_147 answer');
    await expect.poll(() => rows().allInnerTexts()).toEqual([expect.stringContaining('tool_1470')]);
    await page.getByLabel('Up to').fill('2001-01-01T00:00');
    await button(page, 'Clear the filter').click();
    await shows(list(), 'tool_1499');
    expect(JSON.parse(await saveThrough('bundle.json', 'Support bundle')).versions.electron).toMatch(
      /^\d+\./,
    );
  });

  test('new events come in live, but hold still while one is being read', async () => {
    await openActivity();
    await app.call('settings.update', { keepPayloads: true });
    await call('fail', MARKUP);
    await shows(rows().first(), /fail · Error.*=1\+1 <img src=x> red/s);
    await rows().first().click();
    await shows(region(page, 'Arguments'), '"text": "=1+1 <img');
    expect(await page.locator('main img').count()).toBe(0);

    await call('echo', 'later');
    await button(page, 'Show the newest').waitFor();
    await shows(rows().first(), 'fail');
    await button(page, 'Show the newest').click();
    await shows(rows().first(), 'echo');
  });

  test('the Overview charts a chosen period, and the keyboard reads its values', async () => {
    await command(page, 'notes › Overview');
    await page.getByRole('radio', { name: '7 days' }).click();
    await shows(region(page, 'Calls'), /Calls\s+1,00\d\s+Errors\s+10\d/);
    const chart = page.getByRole('slider', { name: 'Calls and errors over time' });
    await chart.press('ArrowLeft');
    await chart.press('ArrowLeft');
    await expect.poll(() => chart.getAttribute('aria-valuetext')).toMatch(/Calls 120, Errors 12$/);
  });

  test.for([
    ['light', 'en'],
    ['dark', 'zh-CN'],
  ])('axe finds nothing in the %s theme, in %s', async ([theme, language]) => {
    const check = async (name: string) => {
      await app.call('settings.update', { theme, language });
      await page.waitForFunction(
        ([theme, language]) =>
          matchMedia(`(prefers-color-scheme: ${theme})`).matches &&
          document.documentElement.lang === language,
        [theme, language],
      );
      await app.screenshot(`history-${name}-${theme}`);
      expect.soft(await app.axe()).toEqual([]);
      await app.call('settings.update', { language: 'en' });
      await page.waitForFunction(() => document.documentElement.lang === 'en');
    };
    await openActivity();
    await check('list');
    await list().getByText('fail · Error').click();
    await region(page, 'Arguments').waitFor();
    await check('detail');
    await command(page, 'notes › Overview');
    await page.getByRole('radio', { name: '24 hours' }).click();
    await page.getByRole('slider').first().waitFor();
    await check('charts');
  });

  test('Settings clears the history, and Undo brings it back', async () => {
    await command(page, 'Go to Settings');
    await button(page, 'Clear history').click();
    await shows(region(page, 'History'), 'The history is empty.');
    await button(page, 'Undo').click();
    await shows(region(page, 'History'), 'used, since');
    await app.screenshot('history-settings');
    expect(await app.call('activity.list', { server: 'retired' })).toHaveLength(EARLIER / 3);
  });
});

test('the window says where a damaged history was put', async () => {
  const home = appHome({ config: { mcp_servers: { notes: fixture() } } });
  mkdirSync(home.env.TALARIA_HOME);
  writeFileSync(join(home.env.TALARIA_HOME, 'history.db'), 'not a database, '.repeat(500));
  const { page } = await launchApp({ home });
  await shows(page.getByRole('status'), /The history was damaged.*history\.db\.damaged-/);
  await shows(serverRow(page, 'notes'), 'Connected');
});
