// The servers and projects of the soak.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FIXTURE } from '../support/serve.mjs';

const marker = `soak-${process.pid}`;
const IDLE = { idle_timeout_seconds: 4 };

const server = (entry) => ({
  command: process.execPath,
  args: [FIXTURE, JSON.stringify({ grandchild: true })],
  timeout: 2,
  keepalive_interval: 3,
  circuit_breaker: { cooldown: 1 },
  ...entry,
  env: { SOAK: marker, ...entry?.env },
});

export const MACHINE_WIDE = ['serial', 'parallel', 'edited'];

export const configOf = (edit) => ({
  serial: server({ timeout: 2 + (edit % 2) }),
  parallel: server({ supports_parallel_tool_calls: true }),
  edited: server({ env: { EDIT: String(edit) } }),
  ...(edit % 2 && { [`passing${edit}`]: server() }),
  project: server({ scope: 'project', env: { EDIT: String(edit >> 2) }, ...IDLE }),
  session: server({ scope: 'session' }),
  // The same, but it also keeps one instance for the commands.
  own: server({ shared: false }),
  // For stateless HTTP agents, which never say that they have gone.
  brief: server({ scope: 'session', ...IDLE }),
  // Called once at the start, to see that it ends by itself.
  lasting: server({ scope: 'project' }),
});

export const PROJECTS = ['shop', 'blog', 'trusted', 'untrusted'];

export function createProject(home, name) {
  const folder = join(home, 'projects', name);
  for (const inner of ['.git', 'src']) mkdirSync(join(folder, inner), { recursive: true });
  if (name.endsWith('trusted'))
    writeFileSync(join(folder, '.talaria.yaml'), JSON.stringify({ mcp_servers: { local: server(IDLE) } }));
  return folder;
}

/** Every process of this run's servers, whether or not the host still knows of it. */
export function serverProcesses() {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`SOAK=${marker}\0`);
    } catch {
      return false;
    }
  });
}

let seed = 7411;
export const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
