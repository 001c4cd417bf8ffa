import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { bridgeCommand, rawBridge } from '../../support/bridge';
import { appHome, launchApp } from '../../support/desktop';
import { startCommand } from '../../support/desktop-command';
import { expectFlawless } from '../../support/flawless';
import { callDetail, seedHistory } from '../../support/history';
import { button, command, serverRow, shows } from '../../support/panel';
import { createProject } from '../../support/projects';
import { fixture } from '../../support/servers';

const NAMES =
  `github linear notion slack sentry postgres playwright filesystem figma stripe jira confluence grafana
  datadog kubernetes terraform cloudflare google-drive gmail calendar zendesk hubspot airtable redis mongodb
  elasticsearch docker brave-search memory renamed`.split(/\s+/);
const toolCountOf = (name: string) => ({ jira: 130 })[name] ?? 30;
const NEVER_CALLED = ['figma', 'zendesk'];
const CONNECTED = { kind: 'state', state: 'connected', failure: null };

/** 30 servers with 1,000 tools, and a month in which each used its first ten. `renamed` had another name. */
async function crowdedHome() {
  const entry = (name: string) =>
    fixture({ builtIns: false, toolCount: toolCountOf(name) }, { lazy: name !== 'github' });
  const home = appHome({
    config: { mcp_servers: Object.fromEntries(NAMES.map((name) => [name, entry(name)])) },
  });
  const month = NAMES.flatMap((name, rank) => {
    const server = name === 'renamed' ? 'former' : name;
    const calls = Array.from({ length: NEVER_CALLED.includes(name) ? 0 : 400 - rank * 10 }, (_, index) => {
      const ms = name === 'datadog' ? 9000 : 20 + ((index * 37) % 90) * (1 + (rank % 7));
      const failed = name === 'sentry' && index % 4 === 0 && { outcome: 'error', error: 'Rate limit' };
      return [(index % 290) / 10, server, callDetail({ tool: `tool_${index % 10}`, ms, ...failed })];
    });
    return [[29.99, server, CONNECTED], ...calls];
  });
  await seedHistory(home.env.TALARIA_HOME, month);
  return home;
}

async function launch(home) {
  const app = await launchApp({ home });
  await app.resize(900, 600);
  const look = async (name: string) => {
    await app.screenshot(`costs-${name}`);
    await expectFlawless(app);
  };
  return { ...app, look, main: app.page.getByRole('main') };
}

test(
  'among 30 servers and 1,000 tools, the costliest, the slowest and the unused are one click away, across a restart',
  { timeout: 300_000 },
  async () => {
    const home = await crowdedHome();
    const first = await launch(home);
    await expect.poll(async () => (await first.call('catalog.list')).length, { timeout: 120_000 }).toBe(1000);
    await first.call('agents.add', { name: 'searcher', mode: 'search' });
    const agent = rawBridge(bridgeCommand(home.env, ['--agent', 'searcher']));
    await agent.initialize();
    await agent.call('mcp_talaria_call_tool', { name: 'mcp_linear_tool_29', arguments: {} });
    const cell = (page, name: string, column: string) =>
      serverRow(page, name).getByRole('group', { name: column });
    await shows(cell(first.page, 'linear', 'Calls'), /^391$/);
    await shows(cell(first.page, 'linear', 'Memory'), /^\d+ MB$/);
    agent.child.stdin.end();
    await button(first.page, 'Sort by Calls').dblclick();
    await shows(first.page.getByRole('article').first(), /^figma/);
    await first.electron.close();

    const { page, main, look, configPath, call } = await launch(home);
    const top = page.getByRole('article').first();
    await shows(top, /^figma/);
    await page.locator('[data-order=ascending]').click();
    await shows(cell(page, 'linear', 'Calls'), /^391$/);
    await shows(cell(page, 'linear', 'Memory'), /^\d+ MB\s+last run$/);
    await shows(main, 'over the last 30 days');
    expect(await main.innerText()).not.toMatch(/Closed|Breaker/);
    for (const [column, expected] of [
      ['Errors', /^sentry/],
      ['Calls', /^github/],
      ['p95', /^datadog.*9 s/s],
      ['Tokens', /^jira.*130 tools/s],
    ]) {
      await button(page, `Sort by ${column}`).click();
      await shows(top, expected);
    }
    await command(page, 'Go to Settings');
    await command(page, 'Go to Servers');
    await shows(top, /^jira/);
    await look('servers');
    await page.getByRole('radio', { name: 'Unused 3' }).click();
    await shows(main, /figma.*zendesk.*renamed.*\b0\s+new/s);

    // 1,000, less ten in use on each of 27 servers, the one found by search, and the 30 of the new name.
    await button(page, 'Unused tools').click();
    await shows(main, '699 tools go unused');
    await shows(main.getByRole('listitem').first(), /^jira\s+120 of 130 tools/);
    await look('unused');
    const before = readFileSync(configPath, 'utf8');
    const tokens = async () =>
      (await call('catalog.list')).reduce((sum, tool) => sum + (tool.withheld ? 0 : tool.tokens), 0);
    const tokensBefore = await tokens();

    await button(page, 'Review…').click();
    const dialog = page.getByRole('dialog');
    await shows(
      dialog.getByRole('listitem', { name: 'renamed' }),
      /Too new to tell: less than a day\s+0 of 30/,
    );
    await dialog.getByRole('checkbox', { name: 'figma' }).uncheck();
    await button(dialog, 'Tools of jira').click();
    await dialog.getByRole('checkbox', { name: 'tool_10', exact: true }).uncheck();
    await button(dialog, 'Tools of jira').click();
    await call('tools.call', { name: 'mcp_github_tool_11', argumentsJson: '{}' });
    await button(dialog, 'Turn off 667 tools').waitFor();
    await look('offer');
    await dialog.getByRole('radio', { name: 'Changes to the file' }).click();
    await shows(dialog.locator('ins'), /exclude:.*tool_129/s);
    await look('preview');
    expect(readFileSync(configPath, 'utf8')).toBe(before);

    const promised = Number(
      /about ([\d,]+)/.exec(await dialog.getByRole('status').innerText())[1].replace(',', ''),
    );
    await button(dialog, 'Turn off 667 tools').click();
    await button(page, 'Undo').hover();
    expect(tokensBefore - (await tokens())).toBe(promised);
    expect(await call('config.versions')).toHaveLength(1);
    const { figma, renamed, linear, github, jira } = parse(readFileSync(configPath, 'utf8')).mcp_servers;
    expect([figma.tools, renamed.tools]).toEqual([undefined, undefined]);
    expect(linear.tools.exclude).toEqual(Array.from({ length: 19 }, (_, index) => `tool_${index + 10}`));
    expect(github.tools.exclude).not.toContain('tool_11');
    expect(jira.tools.exclude).not.toContain('tool_10');
    await button(page, 'Undo').click();
    await expect.poll(() => readFileSync(configPath, 'utf8')).toBe(before);

    await page.getByRole('combobox', { name: 'Show' }).selectOption('all');
    await main.getByRole('button', { name: /^github/ }).click();
    await shows(main.getByRole('listitem').filter({ hasText: 'mcp_github_tool_11' }), /\b1\s+just now/);
    await look('tools');

    // A group's switch leaves alone what the search hides.
    await page.getByRole('searchbox').fill('slack tool_2');
    await shows(main, '11 of 30 tools');
    await page.getByRole('switch', { name: 'Offer these tools of slack to agents' }).click();
    await expect
      .poll(() => parse(readFileSync(configPath, 'utf8')).mcp_servers.slack.tools?.exclude)
      .toHaveLength(11);
    await command(page, 'Go to Servers');
    await command(page, 'Go to Tools');
    expect(await page.getByRole('searchbox').inputValue()).toBe('slack tool_2');

    await call('history.clear', { undoable: false });
    await shows(main, 'less than a day, which is all the history there is');
    expect(await main.innerText()).not.toContain('go unused');
    await command(page, 'Go to Servers');
    await button(page, 'Unused tools').click();
    await shows(main, 'too early');
    await button(page, 'Review…').click();
    expect(await button(dialog, 'Turn off 0 tools').isDisabled()).toBe(true);
  },
);

test('a project’s own server has its own calls, and its tools are turned off in its own file', async () => {
  const db = fixture({ builtIns: false, toolCount: 3 });
  const home = appHome({ config: { mcp_servers: { db, notes: db } } });
  const shop = createProject(home.folder, 'shop', { db });
  await seedHistory(home.env.TALARIA_HOME, [
    [12, 'db', callDetail({ tool: 'tool_0' })],
    [12, 'notes', callDetail({ tool: 'tool_0', project: '/elsewhere' })],
    [12, `db@${shop.path}`, callDetail({ tool: 'tool_1', project: shop.path })],
  ]);
  expect(await startCommand(home, 'trust', shop.path).exited).toBe(0);
  const { page, main, call, configPath, look } = await launch(home);
  await call('catalog.complete', { folder: shop.path });
  const before = readFileSync(configPath, 'utf8');

  await button(page, 'Unused tools').click();
  await page.getByRole('combobox', { name: 'Project' }).selectOption(shop.path);
  await shows(main, /db \(shop\).*over 12 days, which is all the history there is/s);
  await button(page, 'Review…').click();
  await shows(page.getByRole('dialog'), 'The history covers only 12 days.');
  await page.getByRole('radio', { name: 'Project shop' }).click();
  await look('project');
  await button(page, 'Turn off 2 tools').click();
  await button(page, 'Undo').hover();
  expect(parse(shop.read()).mcp_servers.db.tools.exclude).toEqual(['tool_0', 'tool_2']);
  expect(readFileSync(configPath, 'utf8')).toBe(before);
  await button(page, 'Undo').click();
  await expect.poll(shop.read).not.toContain('exclude');
});
