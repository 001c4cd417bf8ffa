import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export const ROOT = join(import.meta.dirname, '../../..');
export const FIXTURE = join(ROOT, 'test/fixtures/fixture-server.mjs');
export const CLI = join(ROOT, 'out/main/cli.js');

/** Runs `measure` against the built `talaria serve`, in a home that is thrown away afterwards. */
export async function withServe(servers, measure, nodeFlags = []) {
  const home = mkdtempSync(join(tmpdir(), 'talaria-bench-'));
  const writeConfig = (entries) =>
    writeFileSync(join(home, 'config.yaml'), JSON.stringify({ mcp_servers: entries }));
  writeConfig(servers);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TALARIA_HOME: home,
    HERMES_HOME: home,
    TALARIA_OSV_URL: 'off',
  };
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
    rmSync(home, { recursive: true, force: true });
  }
}
