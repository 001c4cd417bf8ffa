import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export const ROOT = join(import.meta.dirname, '../../..');
export const FIXTURE = join(ROOT, 'test/fixtures/fixture-server.mjs');
export const CLI = join(ROOT, 'out/main/cli.js');

const NO_SERVICES = { TALARIA_OSV_URL: 'off', TALARIA_REGISTRY_URL: 'http://127.0.0.1:2' };

/** Runs `use` with the environment of a home that is thrown away afterwards. */
export async function withHome(use) {
  const home = mkdtempSync(join(tmpdir(), 'talaria-bench-'));
  const { PATH } = process.env;
  try {
    return await use({ PATH, HOME: home, TALARIA_HOME: home, HERMES_HOME: home, ...NO_SERVICES });
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Runs `measure` against the built `talaria serve` in a home. Without `servers`, its config stays as it is. */
export async function serveIn(env, servers, measure, nodeFlags = []) {
  const writeConfig = (entries) =>
    writeFileSync(join(env.HERMES_HOME, 'config.yaml'), JSON.stringify({ mcp_servers: entries }));
  if (servers) writeConfig(servers);
  const talaria = (...args) => JSON.parse(execFileSync(process.execPath, [CLI, '--json', ...args], { env }));

  const startedAt = performance.now();
  const host = spawn(process.execPath, [...nodeFlags, CLI, 'serve', '--json', '--port', '0'], {
    env,
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  const exited = once(host, 'exit');
  const lines = createInterface({ input: host.stdout })[Symbol.asyncIterator]();

  /** The next event that `accepts`. */
  async function until(accepts) {
    for (let line; !(line = await lines.next()).done;) {
      const event = JSON.parse(line.value);
      if (accepts(event)) return event;
    }
    throw new Error('talaria serve ended early');
  }

  try {
    return await measure({ until, talaria, startedAt, writeConfig, host, env });
  } finally {
    host.kill();
    await exited;
  }
}

/** The same, in a home of its own. */
export const withServe = (servers, measure, nodeFlags) =>
  withHome((env) => serveIn(env, servers, measure, nodeFlags));
