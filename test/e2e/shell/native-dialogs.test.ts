import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { launchApp } from '../../support/desktop';
import { nativeDialog, saveScreen } from '../../support/desktop-screen';
import { toastWith } from '../../support/forms';
import { button, command, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

const config = { mcp_servers: { lab: fixture() } };
const closeWindow = ({ electron }) =>
  electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close());
const quit = ({ electron }) => electron.evaluate(({ app }) => app.quit());

async function answer(...keys) {
  const question = await nativeDialog('^Unsaved input$');
  question.press(...keys);
  await question.closed();
}

async function typeInAsk({ page, call }) {
  await command(page, 'Go to Ask');
  await page.getByRole('textbox').fill('half a thought');
  await command(page, 'Go to Servers');
  // Messages keep their order, so the app has heard of the input by the time it answers.
  await call('host.identify');
}

describe.runIf(process.platform === 'linux')('the system’s own dialogs', () => {
  test('closing the window over unsaved input asks, keeps it by default, and discards it when told', async () => {
    const app = await launchApp({ config });
    const { page, electron } = app;
    await button(page, 'Add server').click();
    await page.getByLabel('Command, URL or snippet').fill('https://example.invalid/mcp');
    await page.getByLabel('Name', { exact: true }).waitFor();
    await closeWindow(app);
    await nativeDialog('^Unsaved input$');
    await saveScreen(electron, 'unsaved-window');
    await answer('Return');
    await quit(app);
    await answer('Escape');
    expect(await page.getByLabel('Command, URL or snippet').inputValue()).toBe('https://example.invalid/mcp');
    await button(page, 'Cancel').click();

    const params = {
      message: 'Why?',
      requestedSchema: { type: 'object', properties: { why: { type: 'string' } } },
    };
    const argumentsJson = JSON.stringify({ method: 'elicitation/create', params });
    const reply = app.call('tools.call', { name: 'mcp_lab_ask', argumentsJson });
    await page.getByRole('textbox', { name: 'why' }).fill('half an answer');
    await app.call('host.identify');
    await closeWindow(app);
    await nativeDialog('^Unsaved input$');
    await saveScreen(electron, 'unsaved-answer');
    await answer('Return');
    await button(page, 'Send').click();
    expect((await reply).json).toContain('half an answer');

    await typeInAsk(app);
    await closeWindow(app);
    await Promise.all([page.waitForEvent('close'), answer('Left', 'Return')]);

    // The next window has nothing unsaved, and closes unasked.
    await electron.evaluate(({ app }) => app.emit('activate'));
    const next = await electron.firstWindow();
    await next.getByRole('contentinfo').waitFor();
    await Promise.all([next.waitForEvent('close'), closeWindow(app)]);
  });

  test.each([
    ['Quit, once told to discard', (app) => quit(app).then(() => answer('Left', 'Return'))],
    ['a signal, unasked', ({ electron }) => electron.process().kill('SIGTERM')],
    [
      'a signal that comes while it asks',
      async (app) => {
        await quit(app);
        await nativeDialog('^Unsaved input$');
        app.electron.process().kill('SIGTERM');
      },
    ],
  ])('over unsaved input the app ends on %s', async (_, end) => {
    const app = await launchApp();
    await typeInAsk(app);
    const [[code]] = await Promise.all([once(app.electron.process(), 'exit'), end(app)]);
    expect(code).toBe(0);
  });

  test('an export is cancelled, saved, and replaces a file only when the user agrees', async () => {
    const { page, home, electron, call } = await launchApp({ config });
    await shows(page.getByRole('contentinfo'), '1 of 1 connected');
    const folder = mkdtempSync(join(home.folder, 'downloads-'));
    await electron.evaluate(({ app }, folder) => app.setPath('downloads', folder), folder);
    async function startExport() {
      await command(page, 'Export tools: OpenAI');
      return nativeDialog('^Save File$');
    }

    const cancelled = await startExport();
    cancelled.press('alt+c');
    await cancelled.closed();
    expect(readdirSync(folder)).toEqual([]);
    expect(await toastWith(page, 'Saved to').count()).toBe(0);

    (await startExport()).press('alt+s');
    await toastWith(page, `Saved to ${folder}`).waitFor();
    const path = join(folder, readdirSync(folder)[0]);
    const exported = readFileSync(path, 'utf8');
    expect(exported).toContain('mcp_lab_echo');

    writeFileSync(path, 'mine');
    async function exportAndAnswer(...keys) {
      (await startExport()).press('alt+s');
      const question = await nativeDialog('^Replace the file$');
      question.press(...keys);
      await question.closed();
    }
    await exportAndAnswer('Return');
    await call('host.identify');
    expect(readFileSync(path, 'utf8')).toBe('mine');
    await exportAndAnswer('Left', 'Return');
    await expect.poll(() => readFileSync(path, 'utf8')).toBe(exported);
  });
});
