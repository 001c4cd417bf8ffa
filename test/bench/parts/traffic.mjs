// What recording costs: calls per second with `talaria traffic --json` following the server, against without.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onStand } from '../gateways/stand.mjs';
import { CLI } from '../support/serve.mjs';
import { inRounds, timesOf } from '../support/statistics.mjs';

const CALLS = { warmUp: 3000, measured: 12_000 };
const AT_ONCE = 32;

async function load({ agent, nameOf }) {
  const repeat = nameOf('repeat');
  let count = 0;
  async function call() {
    const text = `number ${++count}`;
    if ((await agent.call(repeat, { text })) !== text) throw new Error(`A wrong answer to ${text}`);
  }
  await timesOf(call, CALLS.warmUp, AT_ONCE);
  const start = performance.now();
  await timesOf(call, CALLS.measured, AT_ONCE);
  return { perSecond: (CALLS.measured * 1000) / (performance.now() - start) };
}

async function loadWatched(stand) {
  const watcher = spawn(process.execPath, [CLI, 'traffic', 'server0', '--json'], { env: stand.env });
  const exited = once(watcher, 'exit');
  let hasPrinted = false;
  watcher.stdout.on('data', () => (hasPrinted = true));
  try {
    // It says when recording is on.
    await once(watcher.stderr.resume(), 'data');
    const figures = await load(stand);
    if (!hasPrinted) throw new Error('Nothing was recorded');
    return figures;
  } finally {
    watcher.kill();
    await exited;
  }
}

const withOneServer = (measure) => () => onStand('talaria', { servers: 1, toolsEach: 2 }, measure);

export const traffic = {
  title: 'Recording traffic',
  subject: 'on',
  measure: (rounds) => inRounds(rounds, { off: withOneServer(load), on: withOneServer(loadWatched) }),
  rows: { perSecond: { label: `calls/s, ${AT_ONCE} at once`, against: 'off', atLeast: 0.8 } },
};
