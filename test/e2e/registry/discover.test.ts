import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchApp } from '../../support/desktop';
import { expectFlawless } from '../../support/flawless';
import { listed, serverJson, startMcpRegistry } from '../../support/mcp-registry';
import { button, region, shows } from '../../support/panel';

const npm = (identifier, fields) => [
  { registryType: 'npm', identifier, version: '2.1.0', transport: { type: 'stdio' }, ...fields },
];
const TOKEN = {
  name: 'QUILL_TOKEN',
  description: 'From your account’s settings',
  isRequired: true,
  isSecret: true,
};

let app, page, registry, other;
const box = () => page.getByRole('searchbox');
const rows = () => page.getByRole('group', { name: 'Results' }).getByRole('button');
const title = () => page.getByRole('heading', { level: 2 }).first();
const main = () => page.getByRole('main');

async function look(name: string) {
  await app.screenshot(`discover-${name}`);
  await expectFlawless(app);
}

beforeAll(async () => {
  other = await startMcpRegistry([serverJson('org.example/other-notes')]);
  registry = await startMcpRegistry([], { pageSize: 3, refuse: { status: 403 } });
  registry.entries = [
    serverJson('io.github.abe/quill-notes', {
      description: 'Quill notes, repackaged',
      packages: npm('abe-quill'),
    }),
    serverJson(`io.github.${'long'.repeat(20)}/${'notes'.repeat(18)}`, {
      description: `<img src="${other.url}/a.png"> <b>notes</b> ${'w'.repeat(300)}`,
      icons: [{ src: `${other.url}/b.png` }],
      repository: { url: 'javascript:alert(1)' },
      packages: [{ registryType: 'mcpb', identifier: 'https://example.com/notes.mcpb' }],
    }),
    serverJson('ai.market/quill', {
      description: 'Hosted Quill notes',
      packages: [],
      remotes: [{ type: 'streamable-http', url: 'https://market.example/quill/mcp' }],
    }),
    serverJson('com.quill/mcp', {
      title: 'Quill',
      description: 'Read, write and search the notes in your Quill workspace',
      version: '2.1.0',
      repository: { url: 'https://example.com/quill/mcp' },
      packages: npm('@quill/mcp', { environmentVariables: [TOKEN, { name: 'QUILL_SPACE' }] }),
    }),
  ].map((server) => listed(server));
  registry.publish(serverJson('io.github.zoe/old-notes'), {
    status: 'deprecated',
    statusMessage: 'Use Quill',
  });

  app = await launchApp({ config: { mcp_servers: {} }, env: { TALARIA_REGISTRY_URL: registry.url } });
  page = app.page;
  await app.resize(900, 600);
});
afterAll(() => Promise.all([registry.close(), other.close()]));

test('First run leads to Discover, which fetches nothing until a search', async () => {
  await app.screenshot('discover-first-run');
  await button(page, 'Search the registry').click();
  await shows(main(), /Your first search copies the list/);
  await look('empty');
  expect(registry.requests).toEqual([]);
});

test('a registry that fails is named, with a way to try again', async () => {
  await page.keyboard.type('notes');
  await shows(main(), /could not be read[^]*HTTP 403/);
  expect(registry.requests).toHaveLength(1);
  await look('failed');
});

test('results come during the first sync, which can be stopped and resumed', async () => {
  registry.refuse = undefined;
  registry.override = (_, url) => (url.searchParams.has('cursor') ? undefined : false);
  await button(page, 'Try again').click();
  await shows(main(), /3 so far[^]*3 results/);
  await look('syncing');
  await button(page, 'Stop').click();
  await shows(main(), /Only the 3 servers read so far/);
  registry.override = undefined;
  await button(page, 'Resume').click();
  await shows(main(), /5 servers, updated just now[^]*5 results/);
});

test('the maker comes first, with what would run and what it asks for', async () => {
  await box().fill('quill');
  await shows(rows().first(), /^Quill\s+quill.com\s+Publisher matches/);
  await shows(region(page, 'What would run'), /npx -y @quill\/mcp@2.1.0/);
  await shows(region(page, 'What it asks for'), /QUILL_TOKEN\s+required\s+Secret[^]*QUILL_SPACE/);
  await look('results');
});

test('the keyboard picks a result and opens its form', async () => {
  await box().press('ArrowDown');
  await shows(region(page, 'What would run'), /https:\/\/market.example\/quill\/mcp/);
  await box().press('ArrowUp');
  await box().press('Enter');
  await shows(page.getByRole('dialog'), /QUILL_TOKEN/);
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
});

test('an entry’s text stays text, and one that cannot be installed says why', async () => {
  await box().fill('notesnotes');
  await shows(main(), /<b>notes<\/b>[^]*cannot install this server[^]*bundle/);
  expect(await button(page, 'Install…').count()).toBe(0);
  expect(await main().locator('img, b, a').count()).toBe(0);
  expect(other.requests).toEqual([]);
  await look('refused');
});

test('an entry is marked as soon as the config runs it', async () => {
  await box().fill('quill');
  await shows(title(), /^Quill$/);
  const entry = { command: 'npx', args: ['-y', '@quill/mcp@2.0.0'], enabled: false };
  writeFileSync(app.configPath, JSON.stringify({ mcp_servers: { mine: entry } }));
  await shows(rows().first(), /Installed/);
  expect(await rows().filter({ hasText: 'Installed' }).count()).toBe(1);
});

test('offline, the stored list still answers, and Add server leads back to it', async () => {
  await box().fill('old notes');
  await registry.close();
  await button(page, 'Update the list now').click();
  await shows(main(), /stored list[^]*could not be reached[^]*deprecated this server\s+Use Quill/);
  await look('offline');

  await page.keyboard.press('ControlOrMeta+1');
  await button(page, 'Add server').click();
  await button(page.getByRole('dialog'), 'Search the registry').waitFor();
  await app.screenshot('discover-add-server');
  await button(page.getByRole('dialog'), 'Search the registry').click();
  await expect.poll(() => box().inputValue()).toBe('old notes');
  await expect.poll(() => box().evaluate((input) => input === document.activeElement)).toBe(true);
});

test('Settings takes only an address, and says when the variable outranks it', async () => {
  await page.keyboard.press('ControlOrMeta+9');
  const card = region(page, 'MCP registry');
  await card.getByLabel('Registry address').fill('registry.example');
  await shows(card, /Enter an http[^]*TALARIA_REGISTRY_URL/);
  await card.getByLabel('Registry address').fill(other.url);
  await button(card, 'Use this registry').click();
  await expect
    .poll(async () => (await app.call('state.snapshot')).slices.settings.registryUrl)
    .toBe(other.url);
  await app.screenshot('discover-settings');
  await page.keyboard.press('ControlOrMeta+e');
  await shows(page.getByRole('heading', { level: 1 }), 'Discover');
});
