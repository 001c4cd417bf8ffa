import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';

export const CLI = fileURLToPath(new URL('../../out/main/cli.js', import.meta.url));

/** Waits for `check` to stop throwing, long enough for a busy machine. */
export const eventually = (check, timeout = 45_000) => vi.waitFor(check, { timeout, interval: 100 });

/** A user's machine in a throwaway folder, on which the built `talaria` command runs. */
export function createMachine(servers: object | string = {}, variables = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'm-'));
  const home = join(folder, 'talaria');
  const hermesHome = join(folder, 'hermes');
  const configPath = join(hermesHome, 'config.yaml');
  const env = {
    ...process.env,
    TALARIA_HOME: home,
    HERMES_HOME: hermesHome,
    TALARIA_OSV_URL: 'off',
    ...variables,
  };
  mkdirSync(hermesHome);

  const writeConfig = (config: object | string) =>
    writeFileSync(
      configPath,
      typeof config === 'string'
        ? config
        : stringify({ mcp_servers: config }, { version: '1.1', lineWidth: 0 }),
    );
  writeConfig(servers);

  /** Starts a command, which is ended with the test. `through` is a program that runs it, such as `nsenter`. */
  function start(args: string[], cwd = folder, through = []) {
    const [command, ...words] = [...through, process.execPath, CLI, ...args];
    const child = spawn(command, words, { env, cwd });
    const exited = once(child, 'close').then(([code]) => code);
    const stop = (signal = 'SIGTERM') => {
      child.kill(signal);
      return exited;
    };
    onTestFinished(() => stop());
    return { child, exited, stop };
  }

  async function run(args: string[], input = '', cwd = folder) {
    const { child, exited } = start(args, cwd);
    child.stdin.on('error', () => {}).end(input);
    const [stdout, stderr, code] = await Promise.all([text(child.stdout), text(child.stderr), exited]);
    return { stdout, stderr, code };
  }

  async function json(...args: string[]) {
    const { stdout, stderr } = await run(['--json', ...args]);
    if (!stdout) throw new Error(`talaria ${args.join(' ')} printed no JSON: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Runs `talaria serve` until it has printed the event named `until`. */
  async function serve({ until = 'settled', args = ['--port', '0'], through = [] } = {}) {
    const { child, exited, stop } = start(['serve', '--json', ...args], folder, through);
    const host = { pid: child.pid, url: '', events: [], stderr: '', exited, stop };
    child.stderr.on('data', (chunk) => (host.stderr += chunk));
    await new Promise((resolve, reject) => {
      exited.then((code) => reject(new Error(`serve exited with ${code}: ${host.stderr}`)));
      createInterface({ input: child.stdout }).on('line', (line) => {
        const event = JSON.parse(line);
        host.events.push(event);
        if (event.event === 'listening') host.url = event.url;
        if (event.event === until) resolve();
      });
    });
    return host;
  }

  const status = async (name: string) =>
    (await json('status')).servers.find((server) => server.name === name);
  const call = (tool: string, args = {}) => json('call', tool, JSON.stringify(args));

  return { folder, home, hermesHome, configPath, env, writeConfig, start, run, json, serve, status, call };
}
