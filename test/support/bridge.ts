import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Client as ClientV2 } from '@modelcontextprotocol/client';
import { StdioClientTransport as StdioV2 } from '@modelcontextprotocol/client/stdio';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioV1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished } from 'vitest';
import { connectToHost } from '#node/sockets/control-socket';
import { CLI, eventually } from './cli';
import { survivorsOf } from './process-table';

const INFO = { name: 'test-agent', version: '1.0.0' };

/** What an agent gives its servers, and the variables that keep a test in its own homes. */
function bareEnvironment({ HOME, TALARIA_HOME, HERMES_HOME, TALARIA_OSV_URL, TALARIA_REGISTRY_URL }) {
  return { PATH: '/usr/bin:/bin', HOME, TALARIA_HOME, HERMES_HOME, TALARIA_OSV_URL, TALARIA_REGISTRY_URL };
}

/** The `host` slice of the host that runs for this home. */
export async function runningHost(home: string) {
  const session = await connectToHost(home);
  try {
    return (await session?.client.call('host.identify', {}))?.host;
  } finally {
    session?.close();
  }
}

export async function signalHost(home: string, signal: string) {
  const host = await runningHost(home);
  if (!host) return;
  process.kill(host.pid, signal);
  await expect.poll(() => survivorsOf([host])).toEqual([]);
}

/** Lets bridges start a host in this home: on a free port, and only until the test ends. */
export function allowDetachedHost(home: string) {
  mkdirSync(home, { recursive: true });
  writeFileSync(join(home, 'settings.json'), JSON.stringify({ version: 1, port: 0 }));
  onTestFinished(() => signalHost(home, 'SIGTERM'));
}

/** A real client of either SDK, on any command. `stateless` is the second SDK on protocol 2026-07-28. */
export async function stdioAgent(sdk: 'v1' | 'v2' | 'stateless', launch, options = {}) {
  const negotiation = sdk === 'stateless' && { versionNegotiation: { mode: { pin: '2026-07-28' } } };
  const client =
    sdk === 'v1' ? new ClientV1(INFO, options) : new ClientV2(INFO, { ...negotiation, ...options });
  onTestFinished(() => client.close());
  await client.connect(sdk === 'v1' ? new StdioV1(launch) : new StdioV2(launch));
  return client;
}

export const bridgeCommand = (env, args: string[] = [], variables = {}) => ({
  command: process.execPath,
  args: [CLI, 'stdio', ...args],
  env: { ...bareEnvironment(env), ...variables },
});

/** A bridge driven line by line, for what an SDK would hide or would never send. */
export function rawBridge({ command, args, env }, cwd?: string) {
  const child = spawn(command, args, { env, cwd });
  const exited = once(child, 'close').then(([code]) => code);
  onTestFinished(() => (child.kill(), exited));
  const lines: string[] = [];
  const messages = [];
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  const reader = createInterface({ input: child.stdout }).on('line', (line) => {
    lines.push(line);
    messages.push(JSON.parse(line));
  });

  const write = (text: string) => child.stdin.write(`${text}\n`);
  const send = (message: object) => write(JSON.stringify({ jsonrpc: '2.0', ...message }));
  const heard = (matches) =>
    eventually(
      () => messages.find(matches) ?? expect.fail(`Not among: ${lines.join().slice(0, 2000)} ${errors}`),
    );
  const answerTo = (id) => heard((message) => message.id === id && !message.method);
  let lastId = 1000;
  function request(method: string, params = {}) {
    send({ id: ++lastId, method, params });
    return answerTo(lastId);
  }
  const call = async (name: string, args = {}) =>
    (await request('tools/call', { name, arguments: args })).result;
  async function initialize(capabilities = {}) {
    await request('initialize', { protocolVersion: '2025-11-25', capabilities, clientInfo: INFO });
    send({ method: 'notifications/initialized' });
  }
  const parts = { child, exited, lines, messages, reader, errors: () => errors };
  return { ...parts, write, send, heard, answerTo, request, call, initialize };
}
