import { beforeAll, describe, test } from 'vitest';
import { launchApp } from '../../support/desktop';
import { expectFlawless } from '../../support/flawless';
import { configFile, fixtureLines, keyRow } from '../../support/forms';
import { button, command, shows } from '../../support/panel';

const CONFIG = `# Shared by several servers
usual: &usual
  timeout: 45
mcp_servers:
  lab:
    <<: *usual
${fixtureLines({ prompts: true })}    env:
      API_TOKEN: literal-secret-value
      REGION: \${REGION}
    tools:
      exclude: [crash, 'flo*']
  tracker:
    url: http://127.0.0.1:9/mcp
    enabled: false
    timout: 5
    headers:
      Authorization: Bearer literal-bearer-value
`;

let app, page;

beforeAll(async () => {
  app = await launchApp({ config: CONFIG });
  page = app.page;
  await app.resize(900, 600);
  await shows(page.getByRole('contentinfo'), '1 of 2 connected');
});

describe('at 900×600, in both themes and both languages, axe finds nothing and nothing clips', () => {
  test.each([
    ['lab › Tools', 'raw_echo'],
    ['lab › Settings', 'Inherited'],
    ['tracker › Settings', 'timout'],
    ['Go to Config', 'Shared by several'],
    ['Go to Settings', 'None are stored'],
  ])('%s', async (words, text) => {
    await command(page, words);
    await shows(page.getByRole('main'), text);
    await expectFlawless(app);
  });

  test('a form with every group open, a mistake and a clash', async () => {
    await command(page, 'tracker › Settings');
    await page.getByRole('searchbox').fill('e');
    await keyRow(page, 'connect_timeout').getByRole('textbox').fill('soon');
    await keyRow(page, 'url').getByRole('textbox').fill('http://127.0.0.1:9/mine');
    await shows(keyRow(page, 'connect_timeout'), 'must be a number');
    configFile(app.configPath).editByHand('9/mcp', '9/theirs');
    await shows(keyRow(page, 'url'), 'also changed');
    await expectFlawless(app);
  });

  test('the editor’s search, the diff before saving, and earlier versions', async () => {
    await command(page, 'Go to Config');
    await page.locator('.cm-line', { hasText: 'timeout: 45' }).click();
    await page.keyboard.type('0');
    await page.keyboard.press('ControlOrMeta+f');
    await page.getByRole('textbox', { name: 'Find' }).waitFor();
    await expectFlawless(app);
    await button(page, 'Review and save').click();
    await shows(page.getByRole('dialog'), 'timeout: 450');
    await expectFlawless(app);
    await button(page.getByRole('dialog'), 'Save').click();
    await page.getByRole('tab', { name: 'Earlier versions' }).click();
    await shows(page.locator('del'), 'timeout: 450');
    await expectFlawless(app);
  });
});
