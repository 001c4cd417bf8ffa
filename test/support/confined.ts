import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { connectToHost } from '#node/sockets/control-socket';
import { createMachine } from './cli';

export const PROBE = fileURLToPath(new URL('../fixtures/probe-server.mjs', import.meta.url));

const NOBODY = 65_534;
const AS_NOBODY = ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'];
const self = { who: process.getuid?.() === 0 ? 'root' : 'the user', uid: process.getuid?.(), through: [] };

const ORDINARY = [
  { who: 'nobody', uid: NOBODY, through: AS_NOBODY },
  // Where root is only the one id of a user namespace, as with no network, a further one gives that id another number.
  { who: 'a mapped user', uid: 1000, through: ['unshare', '--map-user=1000', '--map-group=1000'] },
];

function canBe({ through: [command, ...args] }) {
  try {
    execFileSync(command, [...args, process.execPath, '--check', PROBE], { stdio: 'ignore' });
    return true;
  } catch {
    return false;
  }
}

/** Root also runs everything as an ordinary user: the first that can read Node and this checkout. */
export const USERS =
  process.platform === 'linux' ? [self, self.uid === 0 && ORDINARY.find(canBe)].filter(Boolean) : [];

export function plant(path: string, text = 'as it was', mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
  return path;
}

export async function listen(server, host = '127.0.0.1') {
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections?.();
  });
  return server.address().port;
}

export function git(folder: string, ...args: string[]) {
  mkdirSync(folder, { recursive: true });
  const settings = ['safe.directory=*', 'user.name=Test', 'user.email=test@example.invalid'];
  const words = [...settings.flatMap((setting) => ['-c', setting]), ...args];
  return execFileSync('git', words, { cwd: folder, encoding: 'utf8', stdio: 'pipe' });
}

/** A machine with a home of its own, whose host runs as `user`. */
export function createUsersMachine(user = self, variables = {}) {
  const machine = createMachine({}, variables);
  const userHome = (machine.env.HOME = join(machine.folder, 'user'));
  const at = (path: string) => join(userHome, path);
  cpSync(PROBE, at('servers/probe.mjs'));
  const probe = (sandbox, { args = [], ...entry } = {}) => ({
    command: process.execPath,
    args: [at('servers/probe.mjs'), ...args],
    sandbox,
    ...entry,
  });

  function own() {
    if (user.through !== AS_NOBODY) return;
    chmodSync(tmpdir(), 0o711);
    execFileSync('chown', ['-hR', `${user.uid}:${user.uid}`, machine.folder]);
  }

  async function serve(servers, args = ['--port', '0']) {
    machine.writeConfig(servers);
    own();
    const host = await machine.serve({ through: user.through, args });
    const { client, close } = await connectToHost(machine.home);
    onTestFinished(close);
    const view = async (name: string) =>
      (await client.call('state.snapshot', {})).servers.find((server) => server.name === name);

    async function call(name: string, args = {}) {
      const { json } = await client.call('tools.call', { name, argumentsJson: JSON.stringify(args) });
      const { isError, content } = JSON.parse(json);
      if (isError) throw new Error(content[0].text);
      return content[0].text;
    }

    /** Has a probe try something, and answers `{ ok, value }` or `{ ok, error }`. */
    const tries =
      (server: string) =>
      async (action: string, ...args) =>
        JSON.parse(await call(`mcp_${server}_try`, { action, args }));
    return { ...host, client, view, call, tries };
  }

  return { ...machine, userHome, at, probe, own, serve };
}
