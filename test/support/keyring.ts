import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { vi } from 'vitest';
import { DESKTOP_PACKAGES, ensureSystemPackages } from '../../build/setup/system-packages.mjs';

// It lists no services, so the bus starts nothing on demand: no second keyring and no unlock prompt.
const busConfig = (address) => `<busconfig>
  <type>session</type>
  <listen>${address}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`;

/**
 * Linux only: a private session bus with an unlocked GNOME Keyring, or with none if `missing` is set.
 * Add `env` to the environment of whatever should use it, and call `stop` at the end.
 */
export async function startKeyring({ missing = false } = {}) {
  ensureSystemPackages(DESKTOP_PACKAGES);
  const folder = await mkdtemp(join(tmpdir(), 'keyring-'));
  const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(folder, 'bus')}` };
  const options = { env: { ...env, PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder } };
  const run = async (command, ...args) => (await promisify(execFile)(command, args, options)).stdout;
  const send = (name, path, ...call) =>
    run('dbus-send', '--session', '--print-reply', `--dest=${name}`, path, ...call);
  const secrets = (...call) => send('org.freedesktop.secrets', '/org/freedesktop/secrets', ...call);

  const daemons = [];
  const start = (command, ...args) => {
    const child = spawn(command, args, { ...options, stdio: ['pipe', 'pipe', 'ignore'] });
    daemons.unshift({ child, exited: once(child, 'exit') });
    return child;
  };
  await writeFile(join(folder, 'bus.conf'), busConfig(env.DBUS_SESSION_BUS_ADDRESS));
  await once(
    start('dbus-daemon', `--config-file=${join(folder, 'bus.conf')}`, '--print-address').stdout,
    'data',
  );

  const keyring = missing
    ? undefined
    : start('gnome-keyring-daemon', '--foreground', '--unlock', '--components=secrets');
  if (keyring) {
    keyring.stdin.end('password');
    const ready = async () => {
      const alias = await secrets('org.freedesktop.Secret.Service.ReadAlias', 'string:default');
      if (!alias.includes('collection/login')) throw new Error('The keyring has no default collection yet');
    };
    await vi.waitFor(ready, { timeout: 30_000, interval: 100 });
  }

  return {
    env,
    secretTool: (...args) => run('secret-tool', ...args),
    lock: () =>
      secrets(
        'org.freedesktop.Secret.Service.Lock',
        'array:objpath:/org/freedesktop/secrets/collection/login',
      ),
    /** Calls then hang, as they do on an unlock prompt that nobody answers. */
    freeze: () => keyring.kill('SIGSTOP'),
    thaw: () => keyring.kill('SIGCONT'),
    async stop() {
      for (const { child, exited } of daemons) {
        child.kill('SIGKILL');
        await exited;
      }
      await rm(folder, { recursive: true, force: true });
    },
  };
}
