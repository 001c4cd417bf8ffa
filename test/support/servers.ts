import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const pathTo = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
const reference = (name: string) =>
  pathTo(`../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

const entry = (args: string[], overrides: object) => ({ command: process.execPath, args, ...overrides });

/** A config entry for the fixture server, whose options are listed at the top of its file. */
export const fixture = (options: object = {}, overrides: object = {}) =>
  entry([pathTo('../fixtures/fixture-server.mjs'), JSON.stringify(options)], overrides);

export const everythingServer = (overrides: object = {}) => entry([reference('everything')], overrides);

/** A real server with an MCP App. */
export const systemMonitorServer = () => entry([reference('system-monitor'), '--stdio'], {});

export const filesystemServer = (folder: string, overrides: object = {}) =>
  entry([reference('filesystem'), folder], overrides);

/** Without `file`, the server would keep its graph inside node_modules. */
export const memoryServer = (file: string, overrides: object = {}) =>
  entry([reference('memory')], { env: { MEMORY_FILE_PATH: file }, ...overrides });

/** Starts the "everything" server on loopback. Give `port` to bring one back where it was. */
export async function startEverythingOverHttp({ transport = 'http', port = 0 } = {}) {
  const preload = new URL('../fixtures/listen-on-loopback.mjs', import.meta.url).href;
  const child = spawn(
    process.execPath,
    ['--import', preload, reference('everything'), transport === 'sse' ? 'sse' : 'streamableHttp'],
    { env: { PORT: String(port) }, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] },
  );
  const exited = once(child, 'exit');
  const [boundPort] = await Promise.race([
    once(child, 'message'),
    exited.then(([code]) => Promise.reject(new Error(`The everything server exited with ${code}`))),
  ]);
  return {
    url: `http://127.0.0.1:${boundPort}/${transport === 'sse' ? 'sse' : 'mcp'}`,
    port: Number(boundPort),
    async stop() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}
