import { expect } from 'vitest';

/** Whatever sticks out sideways from the window or from a pane, and so would be cut off or need scrolling. */
export function clipped() {
  const panes = [...document.querySelectorAll('body, body *')].filter((element) => {
    const { overflowX, textOverflow } = getComputedStyle(element);
    // A bar that shows no amount slides out of its track on purpose.
    if (element.role === 'progressbar') return false;
    return overflowX !== 'visible' && textOverflow !== 'ellipsis' && element.clientWidth > 1;
  });
  return panes
    .filter((pane) => pane.scrollWidth > pane.clientWidth + 1)
    .map((pane) => pane.outerHTML.slice(0, 200));
}

// Each list ends on the look that tests go on in.
const EACH_ONCE = [
  ['dark', 'zh-CN'],
  ['light', 'en'],
];
export const EVERY_LOOK = [['dark', 'en'], ['light', 'zh-CN'], ...EACH_ONCE];

/** In both themes and both languages, axe finds nothing and nothing clips. `EVERY_LOOK` has all four pairs. */
export async function expectFlawless(app, looks = EACH_ONCE) {
  const { page } = app;
  // Axe skips a prompt's buttons until they are armed.
  await page.locator('[role=dialog] fieldset:disabled').first().waitFor({ state: 'detached' });
  for (const [theme, language] of looks) {
    await app.call('settings.update', { theme, language });
    await page.waitForFunction(
      ([theme, language]) =>
        matchMedia(`(prefers-color-scheme: ${theme})`).matches && document.documentElement.lang === language,
      [theme, language],
    );
    expect.soft(await app.axe(), `${theme}, ${language}`).toEqual([]);
    expect.soft(await page.evaluate(clipped), `${theme}, ${language}`).toEqual([]);
  }
}
