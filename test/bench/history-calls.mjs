import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Pool } from 'undici';
import { importSource, median, percentile, ROOT } from './history-homes.mjs';

const CLI = join(ROOT, 'out/main/cli.js');
const AT_ONCE = 32;
const CALLS = { warmUp: 4000, inTurn: 500, atOnce: 8000 };

const { connectToHost } = await importSource('electron/node/control-socket.ts');

function cpuMicroseconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10_000;
}

const residentMegabytes = (pid) =>
  /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;

async function connect({ url, token }) {
  const pool = new Pool(new URL(url).origin, { connections: AT_ONCE });
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  let lastId = 0;
  async function send(method, params) {
    const body = JSON.stringify({ jsonrpc: '2.0', id: ++lastId, method, params });
    const response = await pool.request({ path: '/mcp', method: 'POST', headers, body });
    const answer = await response.body.text();
    if (!answer.includes('"result"') || answer.includes('"isError":true')) throw new Error(answer);
    return response.headers;
  }
  const clientInfo = { name: 'bench', version: '1' };
  const greeting = await send('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
  headers['mcp-session-id'] = greeting['mcp-session-id'];
  return { pool, call: () => send('tools/call', { name: 'mcp_server0_echo', arguments: { text: 'hi' } }) };
}

/** Answers how long each call took. */
async function callMany(call, count, atOnce) {
  const times = [];
  const caller = async () => {
    while (count-- > 0) {
      const start = performance.now();
      await call();
      times.push(performance.now() - start);
    }
  };
  await Promise.all(Array.from({ length: atOnce }, caller));
  return times;
}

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
    const agent = execFileSync(process.execPath, [CLI, 'agents', 'add', randomUUID().slice(0, 8), '--json'], {
      env,
    });
    const { pool, call } = await connect(JSON.parse(agent));
    const idle = residentMegabytes(host.pid);
    await callMany(call, CALLS.warmUp, AT_ONCE);

    const stop = new AbortController();
    const search = searching && searchUntil(home, stop.signal);
    const inTurn = await callMany(call, CALLS.inTurn, 1);
    const [start, cpuBefore] = [performance.now(), cpuMicroseconds(host.pid)];
    await callMany(call, CALLS.atOnce, AT_ONCE);
    const figures = {
      'calls/s, 32 at once': (CALLS.atOnce * 1000) / (performance.now() - start),
      'CPU per call, µs': (cpuMicroseconds(host.pid) - cpuBefore) / CALLS.atOnce,
      'one at a time: p50, ms': median(inTurn),
      'one at a time: p99, ms': percentile(inTurn, 0.99),
      'MB idle': idle,
      'MB after load': residentMegabytes(host.pid),
    };
    stop.abort();
    await Promise.all([search, pool.close()]);
    return figures;
  } finally {
    if (host.kill()) await once(host, 'exit');
  }
}
