import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Host } from '#core/host/host';
import { createLocalHost } from '#node/host/local-host';
import { FakeClock } from './fake-clock';

const GREETING = {
  protocolVersion: '2025-11-25',
  capabilities: { tools: {}, resources: {}, prompts: {}, logging: {} },
  serverInfo: { name: 'memory', version: '1' },
};
const EMPTY_LISTS = {
  'resources/list': { resources: [] },
  'resources/templates/list': { resourceTemplates: [] },
  'prompts/list': { prompts: [] },
  'logging/setLevel': {},
  ping: {},
};

/**
 * A whole host on a fake clock, whose servers are functions behind pipes, for tests that need hundreds of starts.
 * `serve(message, process)` answers a result, `null` to leave the request open, or nothing for the usual.
 */
export async function startMemoryHost(home: string, serve) {
  const env = { HOME: process.env.HOME, TALARIA_HOME: home, HERMES_HOME: home, TALARIA_OSV_URL: 'off' };
  const real = await createLocalHost(home, { ...env, TALARIA_TOKEN_STORE: 'file' }, { mode: 'command' }, {});
  const clock = new FakeClock();
  const running = new Set();

  async function spawn(endpoint) {
    const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
    const send = (message) =>
      stdout.writable && stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    const server = { endpoint, send };
    createInterface({ input: stdin }).on('line', (line) => {
      const message = JSON.parse(line);
      const { id, method } = message;
      const own = serve(message, server);
      const result = own ?? (method === 'initialize' ? GREETING : EMPTY_LISTS[method]);
      if (id === undefined || !method || own === null) return;
      send(result ? { id, result } : { id, error: { code: -32601, message: 'Method not found' } });
    });
    let exit;
    const exited = new Promise((resolve) => (exit = resolve));
    running.add(server);
    async function stop() {
      running.delete(server);
      stdout.end();
      stderr.end();
      exit({ code: 0, signal: null });
    }
    return { pid: 0, stdin, stdout, stderr, variables: [], exited, stop };
  }

  const asItIs = async (endpoint) => ({ ...endpoint, file: endpoint.command });
  const launcher = { locate: asItIs, shield: asItIs, spawn };
  const core = await Host.open({ ...real.core.services, clock, launcher }, { mode: 'serve' });
  core.start();

  /** Lets time pass until `work` is done. Files take real time. */
  async function until(work) {
    let isDone = false;
    const done = Promise.resolve(work).finally(() => (isDone = true));
    for (let turn = 0; !isDone; turn++) {
      await clock.advance(turn < 20 ? 0 : 5);
      if (turn >= 20) await sleep(1);
    }
    return done;
  }
  const stop = async () => {
    await until(core.stop());
    await real.stop();
  };
  return { core, clock, running, until, stop };
}
