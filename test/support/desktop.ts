import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import axe from 'axe-core';
import { _electron, type ElectronApplication, type Page } from 'playwright';
import { afterAll, afterEach, expect, TestRunner } from 'vitest';
import { stringify } from 'yaml';
import { findRuntime } from '../../electron/cli/find-runtime.mjs';

export const ROOT = join(import.meta.dirname, '../..');

// A virtual display cannot use the graphics device. Where there is none, the app has to notice by itself.
const VIRTUAL_DISPLAY = existsSync('/dev/dri') ? ['--disable-gpu'] : [];

interface HomeOptions {
  /** Hermes's config.yaml: its text, or an object to write as YAML. Without it there is no file. */
  config?: string | object;
  env?: Record<string, string>;
}

/** A Talaria home and a Hermes profile of their own, and the environment that selects them. */
export function appHome({ config, env }: HomeOptions = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'app-'));
  const configPath = join(folder, 'hermes/config.yaml');
  mkdirSync(join(folder, 'hermes'));
  if (config !== undefined)
    writeFileSync(configPath, typeof config === 'string' ? config : stringify(config));
  const own = { TALARIA_HOME: join(folder, 'talaria'), HERMES_HOME: join(folder, 'hermes') };
  return {
    folder,
    configPath,
    env: { ...process.env, LANGUAGE: 'en_US', TALARIA_OSV_URL: 'off', ...own, ...env },
  };
}

const pageErrors: string[] = [];
const running = new Map<ElectronApplication, 'test' | 'file'>();

async function quitApps(scope: 'test' | 'file') {
  for (const [electron, owner] of running) {
    if (owner !== scope) continue;
    // Quitting would ask about whatever the test left unsaved. An app that has begun to end has no window.
    await electron
      .evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().forEach((window) => window.destroy()))
      .catch(() => undefined);
    await electron.close();
  }
  expect(pageErrors.splice(0), 'errors in the window').toEqual([]);
}
afterEach(() => quitApps('test'));
afterAll(() => quitApps('file'));

/**
 * The debugger runs an evaluation in the middle of whatever the main process is doing, and loses its answer if garbage
 * is collected before that work ends. So each one waits for a turn of its own.
 */
function evaluateBetweenTasks(electron: ElectronApplication) {
  const evaluate = electron.evaluate.bind(electron);
  const inTurn = (work) => `return new Promise(setImmediate).then(() => (${work})(modules, input))`;
  electron.evaluate = (work, input) => evaluate(new Function('modules', 'input', inTurn(work)), input);
}

interface LaunchOptions extends HomeOptions {
  /** From `appHome`, to start again where another run ended. */
  home?: ReturnType<typeof appHome>;
  args?: string[];
  /** `false` leaves the port to the settings, which the test must have written. */
  portFlag?: boolean;
}

/**
 * Starts the built app. It quits when the test ends, or the file if a `beforeAll` started it.
 * Any console error or uncaught error in a window fails the test.
 */
export async function launchElectron({ args = [], portFlag = true, ...options }: LaunchOptions = {}) {
  const home = options.home ?? appHome(options);
  const electron = await _electron.launch({
    executablePath: findRuntime(process.env).executable,
    args: [ROOT, ...(portFlag ? ['--port=0'] : []), ...VIRTUAL_DISPLAY, ...args],
    chromiumSandbox: process.getuid?.() !== 0,
    env: home.env,
    // Playwright would otherwise force the light theme on the page.
    colorScheme: null,
    timeout: 90_000,
  });
  evaluateBetweenTasks(electron);
  running.set(electron, TestRunner.getCurrentTest() ? 'test' : 'file');
  electron.on('close', () => running.delete(electron));
  const context = electron.context();
  context.on('console', (message) => message.type() === 'error' && pageErrors.push(message.text()));
  context.on('weberror', (error) => pageErrors.push(error.error().stack));
  return { electron, home, configPath: home.configPath };
}

/** `launchElectron`, then its window. */
export async function launchApp(options: LaunchOptions = {}) {
  const app = await launchElectron(options);
  const page = await app.electron.firstWindow({ timeout: 90_000 });
  await page.waitForURL('talaria://panel/**');
  // The page loads while the host starts.
  await page.getByRole('contentinfo', { includeHidden: true }).waitFor({ timeout: 90_000 });
  return {
    ...app,
    page,
    call: (method: string, input = {}) => callHost(page, method, input),
    screenshot: (name: string) =>
      page.screenshot({ path: join(ROOT, 'test-results', `${name}.png`), animations: 'disabled' }),
    axe: () => accessibilityProblems(page),
    resize: async (width: number, height: number) => {
      await app.electron.evaluate(
        ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setContentSize(...size),
        [width, height],
      );
      await page.waitForFunction((width) => innerWidth === width, width);
    },
  };
}

/** Takes the console errors so far, for a test that provokes them on purpose. */
export function takePageErrors() {
  return pageErrors.splice(0);
}

// Negative, so that they never meet the ids of the panel's own calls.
let lastCallId = 0;

/** Calls a method of the contract the way the panel does. */
function callHost(page: Page, method: string, input = {}) {
  return page.evaluate(
    (call) =>
      new Promise((resolve, reject) => {
        window.talaria.onMessage((reply) => {
          if (reply.id !== call.id) return;
          if (reply.type === 'result') resolve(reply.value);
          if (reply.type === 'error') reject(new Error(`${reply.error.code}: ${reply.error.message}`));
        });
        window.talaria.send(call);
      }),
    { type: 'call', id: --lastCallId, method, input },
  );
}

/** One line for each element that breaks an axe rule. */
async function accessibilityProblems(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(async function check() {
    const disabled = () => document.querySelectorAll(':disabled, [aria-disabled=true]').length;
    const before = disabled();
    const results = await window.axe.run();
    // A button that was armed halfway through has had its dimmed colours measured.
    return disabled() === before ? results : check();
  });
  return violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`),
  );
}
