import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { appHome } from '../support/desktop';
import { appWindows } from '../support/desktop-screen';
import { serverJson, startMcpRegistry } from '../support/mcp-registry';
import { serverPackage } from '../support/npm-registry';
import { startVerdaccio } from '../support/verdaccio.mjs';
import { everythingServer, filesystemServer, memoryServer } from '../support/servers';

export const PATIENCE = { timeout: 90_000, interval: 250 };

export const emptyFolder = () => mkdtempSync(join(tmpdir(), 'p-'));

export async function runIn(cwd: string, command: string, ...args: string[]) {
  return (await promisify(execFile)(command, args, { cwd })).stdout;
}

/** A user who has the reference servers in their config, and `command` as their `talaria`. */
export function userOf(command: string, env = {}) {
  const files = emptyFolder();
  const mcp_servers = {
    everything: everythingServer({ env: { GREETING: '${GREETING}' } }),
    filesystem: filesystemServer(files),
    memory: memoryServer(join(files, 'memory.jsonl')),
  };
  const home = appHome({ config: { mcp_servers }, env });
  const options = { env: home.env, cwd: home.folder };

  async function run(args: string[], input = '') {
    const running = promisify(execFile)(command, args, options);
    running.child.stdin.end(input);
    return (await running).stdout;
  }
  const json = async (...args: string[]) => JSON.parse(await run(['--json', ...args]));

  /** Starts a command that runs until the test ends. */
  function start(...args: string[]) {
    const child = spawn(command, args, options);
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
    const exited = once(child, 'exit');
    const stop = () => (child.kill(), exited);
    onTestFinished(stop);
    return { output: () => output, stop };
  }

  async function expectServersToAnswer() {
    const states = async () => (await json('status')).servers.map(({ state }) => state);
    await expect.poll(states, PATIENCE).toEqual(['connected', 'connected', 'connected']);
    const { content } = await json('call', 'mcp_everything_echo', '{"message": "hello"}');
    expect(content).toEqual([{ type: 'text', text: 'Echo: hello' }]);
  }

  async function expectAppToOpen() {
    const app = start('--port', '0');
    await expect.poll(() => appWindows().length || app.output(), PATIENCE).toBe(1);
    await expectServersToAnswer();
    await app.stop();
    return app.output();
  }

  /** Proves both native libraries: the keychain's and SQLite. */
  async function expectSecretsAndHistoryToLast() {
    await run(['secret', 'set', 'GREETING'], 'from-the-keyring');
    const host = start('serve', '--port', '0');
    await expectServersToAnswer();
    expect((await json('call', 'mcp_everything_get_env')).content[0].text).toContain('from-the-keyring');
    await host.stop();
    expect(await run(['logs', '--kind', 'call', '--json'])).toContain('"tool":"echo"');
  }

  return { home, start, run, json, expectServersToAnswer, expectAppToOpen, expectSecretsAndHistoryToLast };
}

/** The app finds a server in the registry, installs it and runs it confined. The commands ask it what Discover asks. */
export async function expectDiscoveredServerToBeConfined(command: string, env = {}) {
  const key = join(process.env.HOME, 'planted-key');
  writeFileSync(key, 'planted');
  const main = `#!/usr/bin/env node
    import { existsSync } from 'node:fs';
    process.argv.push(existsSync(${JSON.stringify(key)}) ? 'sees the key' : 'sees no key');
    await import('./server.mjs');`;
  const npm = await startVerdaccio();
  onTestFinished(npm.close);
  await npm.publish(
    serverPackage('notes', '1.0.0', { bin: { notes: 'main.mjs' }, files: { 'main.mjs': main } }),
  );
  const registry = await startMcpRegistry([serverJson('com.quill/notes')]);
  onTestFinished(registry.close);

  const user = userOf(command, { ...env, ...npm.env, TALARIA_REGISTRY_URL: registry.url });
  const app = user.start('--port', '0');
  await expect.poll(() => appWindows().length || app.output(), PATIENCE).toBe(1);
  await user.expectServersToAnswer();
  const [{ name }] = await user.json('search', 'notes');
  await user.run(['install', name, '--as', 'notes']);
  const seen = async () => JSON.parse((await user.json('call', 'mcp_notes_about')).content[0].text).args;
  expect(await seen()).toEqual(['sees no key']);

  await user.run(['set', 'notes', 'sandbox', 'false']);
  expect(await seen()).toEqual(['sees the key']);
  await app.stop();
}
