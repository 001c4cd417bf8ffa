import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { launchApp } from '../../support/desktop';
import { expectFlawless } from '../../support/flawless';
import { configFile, undoToast } from '../../support/forms';
import { button, command, region, shows } from '../../support/panel';

const CONFIG = `# 我的服务器
mcp_servers:
  first:
    command: one
    enabled: false
  second:
    command: two
    enabled: false
`;

async function openEditor(config) {
  const app = await launchApp({ config });
  const { page } = app;
  await command(page, 'Go to Config');
  const editor = page.getByRole('textbox', { name: 'The config’s text' });
  const dialog = page.getByRole('dialog');
  return {
    ...app,
    editor,
    dialog,
    file: configFile(app.configPath),
    async typeAfter(line, text) {
      await editor.locator('.cm-line', { hasText: line }).click();
      await page.keyboard.press('End');
      await page.keyboard.type(text);
    },
    async save() {
      await page.keyboard.press('ControlOrMeta+s');
      await button(dialog, 'Save').click();
    },
  };
}

test.each([
  ['a BOM and CRLF', `\ufeff${CONFIG.replaceAll('\n', '\r\n')}`, '\r\n'],
  ['mixed line ends', CONFIG.replace('first:\n', 'first:\r\n'), '\n'],
])('a file with %s is saved after a diff, with only the typed line added', async (_, text, end) => {
  const { page, dialog, file, typeAfter } = await openEditor(text);
  await typeAfter('command: two', '\ntimeout: 5');
  await page.keyboard.press('ControlOrMeta+s');
  await shows(dialog.locator('ins, del'), /^ *timeout: 5$/);
  expect(file.read()).toBe(text);
  await page.keyboard.press('Enter');
  await file.becomes(text.replace('two', `two${end}    timeout: 5`));
  await undoToast(page, 'was saved');
  await file.becomes(text);
});

test('a problem shows in the gutter and the list while typing, and an error is never saved', async () => {
  const { page, dialog, editor, file, typeAfter } = await openEditor(CONFIG);
  await typeAfter('command: one', '\ntimeout: soon');
  await shows(region(page, 'Problems in the config'), /Line 5\s+'timeout' must be a number/);
  await page.locator('.cm-lint-marker-error').waitFor();
  await page.keyboard.press('ControlOrMeta+End');
  await page.keyboard.press('ControlOrMeta+s');
  await button(dialog, 'Go to line 5').click();
  await shows(page.locator('.cm-activeLine'), 'timeout: soon');
  await command(page, 'Go to Servers');
  await command(page, 'Go to Config');
  await shows(editor, 'timeout: soon');
  expect(file.read()).toBe(CONFIG);
});

test('the editor follows the file, and merges a change made outside while typing', async () => {
  const { page, editor, file, typeAfter, save } = await openEditor(CONFIG);
  await shows(editor, 'command: one');
  file.editByHand('我的服务器', 'followed');
  await shows(editor, '# followed');
  await typeAfter('command: two', '-typed');
  file.editByHand('followed', 'by hand');
  await shows(page.getByRole('main'), 'The file has changed');
  // Backspacing to the old text does not swap the new one in.
  for (let left = '-typed'.length; left > 0; left--) await page.keyboard.press('Backspace');
  await shows(editor, /# followed.*two\n/s);
  await page.keyboard.type('-typed');
  await save();
  await file.becomes(CONFIG.replace('我的服务器', 'by hand').replace('two', 'two-typed'));
  await shows(editor, '# by hand');
});

test('a clash is settled by the line, and Restore takes the place of a draft', async () => {
  const app = await openEditor(CONFIG);
  const { page, dialog, editor, file, typeAfter } = app;
  await app.resize(900, 600);
  await typeAfter('command: one', '-kept');
  await typeAfter('command: two', '-typed');
  const byHand = CONFIG.replace('two', 'by-hand').replace('我的服务器', 'also by hand');
  file.editByHand(CONFIG, byHand);
  await shows(page.getByRole('main'), 'The file has changed');
  await button(page, 'Review and save').click();
  await shows(dialog, 'same lines were changed');
  await dialog.getByRole('radio', { name: 'Keep the file’s' }).click();
  await shows(dialog.locator('ins'), /^ *command: one-kept$/);
  await dialog.getByRole('radio', { name: 'Keep mine' }).click();
  await shows(dialog.locator('ins'), 'two-typed');
  await expectFlawless(app);
  await app.screenshot('config-clash');
  await button(dialog, 'Save').click();
  const merged = byHand.replace('one', 'one-kept').replace('by-hand', 'two-typed');
  await file.becomes(merged);

  await dialog.waitFor({ state: 'detached' });
  await typeAfter('command: one', '-draft');
  await page.getByRole('tab', { name: 'Earlier versions' }).click();
  await shows(page.locator('ins'), 'command: by-hand');
  await button(page, 'Discard my changes and restore').click();
  await file.becomes(byHand);
  await page.getByRole('tab', { name: 'Editor' }).click();
  await shows(editor, 'by-hand');
  await undoToast(page, 'was restored');
  await file.becomes(merged);
  await shows(editor, 'one-kept-draft');
});

test('a file that does not parse is mended here', async () => {
  const { page, file, typeAfter, save } = await openEditor(CONFIG.replace('one', '"one'));
  await shows(page.getByRole('main'), 'cannot be read');
  await typeAfter('command: "one', '"');
  await save();
  await file.becomes(CONFIG.replace('one', '"one"'));
  await shows(page.getByRole('contentinfo'), '0 of 2 connected');
});

test('with no file yet, saving makes it', async () => {
  const { editor, file, save, configPath } = await openEditor(undefined);
  await editor.fill('mcp_servers: {}');
  await save();
  await expect.poll(() => existsSync(configPath)).toBe(true);
  await file.becomes('mcp_servers: {}');
});
