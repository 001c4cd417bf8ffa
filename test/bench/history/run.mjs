// What a large history costs, as ratios to a small one in the same run. See docs/performance.md.
//
//   npm run build && npm run bench:history -- [calls] [window] [usage]
import { rmSync } from 'node:fs';
import { loadavg } from 'node:os';
import { measureCalls } from './calls.mjs';
import { createHome, sources } from './homes.mjs';
import { measureUsage } from './usage.mjs';
import { measureWindow } from './window.mjs';
import { inRounds, rounded } from '../support/statistics.mjs';

const ROUNDS = 3;
const LARGE = 1_000_000;
const parts = process.argv.length > 2 ? process.argv.slice(2) : ['calls', 'window', 'usage'];

async function compare(cases) {
  const all = await inRounds(ROUNDS, cases);
  const [base] = Object.values(all);
  const cell = (figures, name) =>
    figures === base
      ? rounded(base[name])
      : `${rounded(figures[name])} (${(figures[name] / base[name]).toFixed(2)}×)`;
  const rowOf = (name) =>
    Object.fromEntries(Object.entries(all).map(([label, figures]) => [label, cell(figures, name)]));
  console.table(Object.fromEntries(Object.keys(base).map((name) => [name, rowOf(name)])));
  console.log(`Load average: ${loadavg()[0].toFixed(1)}`);
}

const homes = [];
async function home(events) {
  homes.push(await createHome(events));
  return homes.at(-1);
}

try {
  const large = await home(LARGE);
  console.log(
    `Stored ${LARGE} events in ${rounded(large.megabytes)} MB, at ${rounded(large.cpuPerEvent)} µs of CPU each.`,
  );
  if (parts.includes('usage')) {
    const small = await home(10_000);
    let round = 0;
    await compare({
      '10,000 events': () => measureUsage(small, ++round),
      '1,000,000 events': () => measureUsage(large, ++round),
    });
  }
  if (parts.includes('window')) {
    const small = await home(10_000);
    await compare({
      '10,000 events, 500 tools': () => measureWindow(small, 500),
      '1,000,000 events, 5,000 tools': () => measureWindow(large, 5000),
    });
  }
  if (parts.includes('calls')) {
    await compare({
      empty: async () => measureCalls(await home(0)),
      full: () => measureCalls(large),
      'full, while searching': () => measureCalls(large, { searching: true }),
    });
  }
} finally {
  await sources.close();
  for (const { folder } of homes) rmSync(folder, { recursive: true });
}
