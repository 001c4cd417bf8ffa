import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { importSource } from './homes.mjs';
import { attach } from '../support/agent.mjs';
import { CLI } from '../support/serve.mjs';
import { median, percentile, timesOf } from '../support/statistics.mjs';
import { cpuMs, residentMb } from '../support/usage.mjs';

const AT_ONCE = 32;
const CALLS = { warmUp: 4000, inTurn: 500, atOnce: 8000 };

const { connectToHost } = await importSource('electron/node/sockets/control-socket.ts');

/** Searches the whole history, without a pause, for a word that is not in it. */
async function searchUntil(home, signal) {
  const { client, close } = await connectToHost(home);
  while (!signal.aborted) await client.call('history.page', { text: 'absent', order: 'newest', limit: 200 });
  close();
}

export async function measureCalls({ home, env, useServer }, { searching = false } = {}) {
  useServer(0);
  const host = spawn(process.execPath, [CLI, 'serve', '--json', '--port', '0'], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    for await (const line of createInterface({ input: host.stdout }))
      if (JSON.parse(line).event === 'settled') break;
    const access = execFileSync(
      process.execPath,
      [CLI, 'agents', 'add', randomUUID().slice(0, 8), '--json'],
      {
        env,
      },
    );
    const agent = await attach(JSON.parse(access));
    const call = () => agent.call('mcp_server0_echo', { text: 'hi' });
    const idle = residentMb([host.pid]);
    await timesOf(call, CALLS.warmUp, AT_ONCE);

    const stop = new AbortController();
    const search = searching && searchUntil(home, stop.signal);
    const inTurn = await timesOf(call, CALLS.inTurn, 1);
    const [start, cpuBefore] = [performance.now(), cpuMs([host.pid])];
    await timesOf(call, CALLS.atOnce, AT_ONCE);
    const figures = {
      'calls/s, 32 at once': (CALLS.atOnce * 1000) / (performance.now() - start),
      'CPU per call, µs': ((cpuMs([host.pid]) - cpuBefore) * 1000) / CALLS.atOnce,
      'one at a time: p50, ms': median(inTurn),
      'one at a time: p99, ms': percentile(inTurn, 0.99),
      'MB idle': idle,
      'MB after load': residentMb([host.pid]),
    };
    stop.abort();
    await Promise.all([search, agent.leave()]);
    return figures;
  } finally {
    if (host.kill()) await once(host, 'exit');
  }
}
