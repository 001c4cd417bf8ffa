// Thirty servers that each need 2 s to start: bare and in parallel, against behind `talaria serve`.
// Talaria also gets one that never answers. Prints the medians of interleaved rounds.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { FIXTURE, withServe } from './support/serve.mjs';
import { inRounds } from './support/statistics.mjs';

const SERVERS = 30;
const ROUNDS = 3;
const fixture = (options) => ({ command: process.execPath, args: [FIXTURE, JSON.stringify(options)] });
const slow = fixture({ startDelayMs: 2000 });

async function bare() {
  const start = performance.now();
  const children = Array.from({ length: SERVERS }, () => spawn(slow.command, slow.args));
  const initialize = {
    jsonrpc: '2.0',
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-11-25' },
  };
  for (const child of children) child.stdin.write(`${JSON.stringify(initialize)}\n`);
  await Promise.all(children.map((child) => once(createInterface({ input: child.stdout }), 'line')));
  const ms = performance.now() - start;
  await Promise.all(children.map((child) => child.kill() && once(child, 'exit')));
  return ms;
}

function behindTalaria() {
  const servers = Object.fromEntries(Array.from({ length: SERVERS }, (_, index) => [`s${index}`, slow]));
  return withServe({ mute: fixture({ silent: true }), ...servers }, async ({ until, startedAt }) => {
    let connected = 0;
    await until(({ state }) => state === 'connected' && ++connected === SERVERS);
    return performance.now() - startedAt;
  });
}

const all = await inRounds(ROUNDS, {
  bare: async () => ({ ms: await bare() }),
  talaria: async () => ({ ms: await behindTalaria() }),
});
const [bareMs, talariaMs] = [all.bare.ms, all.talaria.ms];
console.log(
  `bare ${Math.round(bareMs)} ms, Talaria ${Math.round(talariaMs)} ms, ratio ${(talariaMs / bareMs).toFixed(2)}`,
);
