// What a large history costs, as ratios to a small one in the same run. See docs/history.md.
//
//   npm run build && npm run with-desktop -- node test/bench/history.mjs [calls] [window]
import { rmSync } from 'node:fs';
import { loadavg } from 'node:os';
import { measureCalls } from './history-calls.mjs';
import { createHome, median, sources } from './history-homes.mjs';
import { measureWindow } from './history-window.mjs';

const ROUNDS = 3;
const LARGE = 1_000_000;
const parts = process.argv.length > 2 ? process.argv.slice(2) : ['calls', 'window'];
const rounded = (value) => Number(value.toPrecision(3));

/** Runs the cases in turns, so that a busy moment does not fall on one alone, and prints medians. */
async function compare(cases) {
  const results = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, measure] of Object.entries(cases)) results[name].push(await measure());

  const [base] = Object.values(results);
  const rowOf = (figure) => {
    const middle = (runs) => median(runs.map((run) => run[figure]));
    const cell = (runs) =>
      runs === base
        ? rounded(middle(runs))
        : `${rounded(middle(runs))} (${(middle(runs) / middle(base)).toFixed(2)}×)`;
    return Object.fromEntries(Object.entries(results).map(([name, runs]) => [name, cell(runs)]));
  };
  console.table(Object.fromEntries(Object.keys(base[0]).map((figure) => [figure, rowOf(figure)])));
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
