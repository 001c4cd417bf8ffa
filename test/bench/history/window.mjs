/* global document, requestAnimationFrame */
import { _electron } from 'playwright';
import { findRuntime } from '../../../electron/cli/find-runtime.mjs';
import { ROOT } from '../support/serve.mjs';
import { median, percentile } from '../support/statistics.mjs';

const FRAMES = 150;
const PIXELS_PER_FRAME = 120;

/** Scrolls a list as a fast wheel does, and answers the time between frames. */
const scroll = (list) =>
  list.evaluate(
    async (element, [frames, top]) => {
      const gaps = [];
      for (let last = await new Promise(requestAnimationFrame); gaps.length < frames;) {
        element.scrollBy({ top });
        const now = await new Promise(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
      }
      if (element.scrollTop < 1000) throw new Error('The list did not scroll.');
      return gaps;
    },
    [FRAMES, PIXELS_PER_FRAME],
  );

/** Changes a control, and times in the page until the first row (or the empty state) matches `expected`. */
const filter = (control, value, expected) =>
  control.evaluate(
    async (element, [value, expected]) => {
      // A group's heading is a row too, and has `data-open`.
      const firstRow = () => document.querySelector('main li:not(:has([data-open]))');
      const shown = () => (firstRow() ?? document.querySelector('main')).textContent;
      const start = performance.now();
      // React listens for the event, and ignores a value that was set through the element itself.
      Object.getOwnPropertyDescriptor(Object.getPrototypeOf(element), 'value').set.call(element, value);
      element.dispatchEvent(new Event(element.tagName === 'SELECT' ? 'change' : 'input', { bubbles: true }));
      do {
        await new Promise(requestAnimationFrame);
        if (performance.now() - start > 60_000) throw new Error(`Never saw ${expected}`);
      } while (document.querySelector('[aria-busy=true]') || !expected.test(shown()));
      return performance.now() - start;
    },
    [value, expected],
  );

async function measurePages(page) {
  const open = (name) => page.getByRole('navigation').getByText(name, { exact: true }).click();
  const list = page.locator('main [role=group]:has(> ul > li)');
  const search = page.getByRole('searchbox');
  const select = (name) => page.getByRole('combobox', { name });
  await page.getByRole('article').getByText('Connected').waitFor();

  await open('Activity');
  await page.getByRole('tab', { name: 'Everything' }).click();
  const events = await scroll(list);
  const byServer = await filter(select('Server'), 'server7', /server7/);
  const byKind = await filter(select('Kind'), 'state', /State/);
  await filter(select('Kind'), '', /./);
  await filter(select('Server'), '', /./);
  const byText = await filter(search, 'cache', /cache/);
  const byAbsentText = await filter(search, 'absent', /Nothing matches/);

  await open('Tools');
  await page.getByRole('heading', { name: 'Tools', level: 1 }).waitFor();
  const tools = await scroll(list);
  const toolByText = await filter(search, 'tool_499', /tool_\d?499/);
  return {
    'Activity scrolling: frame p50, ms': median(events),
    'Activity scrolling: frame p95, ms': percentile(events, 0.95),
    'filter by server, ms': byServer,
    'filter by server and a rare kind, ms': byKind,
    'search for a common word, ms': byText,
    'search for an absent word, ms': byAbsentText,
    'Tools scrolling: frame p50, ms': median(tools),
    'Tools scrolling: frame p95, ms': percentile(tools, 0.95),
    'search the tools, ms': toolByText,
  };
}

export async function measureWindow({ env, useServer }, toolCount) {
  useServer(toolCount);
  const electron = await _electron.launch({
    executablePath: findRuntime(process.env).executable,
    args: [ROOT, '--port=0', '--disable-gpu'],
    chromiumSandbox: process.getuid?.() !== 0,
    env,
  });
  try {
    const page = await electron.firstWindow();
    page.setDefaultTimeout(120_000);
    return await measurePages(page);
  } finally {
    await electron.close();
  }
}
