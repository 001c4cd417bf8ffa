import type { Locator, Page } from 'playwright';
import { expect, vi } from 'vitest';

export const button = (scope: Page | Locator, name: string) =>
  scope.getByRole('button', { name, exact: true });
export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
export const serverRow = (page: Page, name: string) => page.getByRole('article', { name, exact: true });

/** Waits for the text, and fails with what was there instead. */
export const shows = (locator: Locator, text: string | RegExp) =>
  vi.waitFor(async () => expect((await locator.allInnerTexts()).join('\n')).toMatch(text), {
    timeout: 60_000,
  });

/** Waits until the prompt on show can be answered. Clicking and filling wait for that by themselves; keys do not. */
export const armed = (page: Page) =>
  page.getByRole('dialog').locator('fieldset:enabled > button').first().waitFor();

/** Runs the first match in the command palette, by keyboard. */
export async function command(page: Page, words: string) {
  await page.getByRole('navigation').waitFor();
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('dialog').getByRole('combobox').fill(words);
  await page.getByRole('listbox').getByRole('option').first().waitFor();
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

/** Opens a tool by its original name, and fills in its form by label. */
export async function openTool(
  page: Page,
  server: string,
  tool: string,
  values: Record<string, string> = {},
) {
  await command(page, `${server} › Tools`);
  // The tab opens on the kind that it was left on.
  await page.getByRole('radio', { name: /^Tools/ }).click();
  await page.getByRole('searchbox', { name: 'Search tools' }).fill(tool);
  await page.getByRole('group', { name: 'Tools', exact: true }).getByText(tool, { exact: true }).click();
  await page.getByRole('heading', { name: tool, exact: true }).waitFor();
  for (const [label, value] of Object.entries(values))
    await region(page, 'Try it').getByLabel(label, { exact: true }).fill(value);
}

/** Presses Run, and answers the result once it is shown. */
export async function run(page: Page) {
  await button(page, 'Run').click();
  await region(page, 'Result').waitFor({ timeout: 60_000 });
  return region(page, 'Result');
}

export async function tryTool(...tool: Parameters<typeof openTool>) {
  await openTool(...tool);
  return run(tool[0]);
}
