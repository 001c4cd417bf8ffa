// Runs before every test file. It hides the developer's homes, screen and keyring, and checks for leftovers.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, inject, vi } from 'vitest';
import { processesUsing } from '../process-table';

// Nothing listens there, so a test that forgets to start a registry fails and reaches no real one.
const CLOSED = 'http://127.0.0.1:2';

// Short, because the path of a socket inside it may not pass about 100 characters.
const sandbox = realpathSync(mkdtempSync(join(process.platform === 'win32' ? tmpdir() : '/tmp', 'tal-')));
const home = join(sandbox, 'home');
mkdirSync(home);

const personal =
  /^(XDG_|CODEX_HOME$|CLAUDE_CONFIG_DIR$|GEMINI_CLI_HOME$|CLINE_|TALARIA_|HERMES_|GNOME_KEYRING_|(WAYLAND_)?DISPLAY$|(HTTPS?|ALL|NO)_PROXY$)/i;
for (const name of Object.keys(process.env)) if (personal.test(name)) delete process.env[name];

// `npm test` passes on the developer's registry and cache. Only the tests that run apart may use them.
if (!inject('usesOwnNpm')) {
  for (const name of Object.keys(process.env))
    if (/^(npm_config|uv|pip)_/i.test(name)) delete process.env[name];
  writeFileSync(join(home, '.npmrc'), `registry=${CLOSED}\nfetch-retries=0\nupdate-notifier=false\n`);
}

Object.assign(process.env, {
  HOME: home,
  USERPROFILE: home,
  APPDATA: join(home, 'AppData/Roaming'),
  LOCALAPPDATA: join(home, 'AppData/Local'),
  TMPDIR: sandbox,
  TEMP: sandbox,
  TALARIA_HOME: join(sandbox, 'talaria'),
  HERMES_HOME: join(sandbox, 'hermes'),
  TALARIA_OSV_URL: 'off',
  TALARIA_REGISTRY_URL: CLOSED,
  TALARIA_PYPI_URL: CLOSED,
  TALARIA_UPDATE_CHECK: 'off',
  // Unset, it would make libraries look for the developer's bus.
  DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(sandbox, 'no-bus')}`,
  // Only on Linux does hiding the bus hide the keychain.
  ...(process.platform !== 'linux' && { TALARIA_TOKEN_STORE: 'file' }),
});

// Registered first, so it runs after the file's own hooks.
afterAll(async () => {
  try {
    await vi.waitFor(
      () => {
        const left = processesUsing(sandbox).map(({ pid, command }) => `${pid} ${command}`);
        if (left.length > 0) throw new Error(`This file left processes behind:\n${left.join('\n')}`);
      },
      { timeout: 10_000, interval: 200 },
    );
  } finally {
    for (const { pid } of processesUsing(sandbox)) process.kill(pid, 'SIGKILL');
    rmSync(sandbox, { recursive: true, force: true, maxRetries: 3 });
  }
});
