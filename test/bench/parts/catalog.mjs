// Twenty servers with a thousand tools: how soon they are listed, at a first start and at a later one.
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { onStand, withStand } from '../gateways/stand.mjs';
import { inRounds, median, timesOf } from '../support/statistics.mjs';

const SIZE = { servers: 20, toolsEach: 50 };
/** A start is quick to measure, and varies by more than the gateways differ. */
const STARTS_PER_ROUND = 5;
const TIME_TO_STORE_MS = 2000;

const measure = async ({ agent, readyMs }) => ({
  readyMs,
  listMs: median(await timesOf(() => agent.listTools(), 21)),
});

/** At the second start no server ever answers, so the list can only have come from the stored catalog. */
const startTwice = () =>
  withStand('talaria', SIZE, async (run, gate) => {
    const first = await run(async (stand) => sleep(TIME_TO_STORE_MS, await measure(stand)));
    writeFileSync(gate, '');
    return { ...first, storedMs: await run(({ readyMs }) => readyMs) };
  });

export const catalog = {
  title: '20 servers, 1,000 tools',
  needsPeers: true,
  measure: (rounds) =>
    inRounds(rounds * STARTS_PER_ROUND, {
      'mcp-hub': () => onStand('mcp-hub', SIZE, measure),
      talaria: startTwice,
    }),
  rows: {
    readyMs: { label: 'ready, ms', against: 'mcp-hub', atMost: 1 },
    listMs: { label: 'one list, ms', against: 'mcp-hub', atMost: 1 },
    storedMs: {
      label: 'listed with no server up, ms',
      against: "mcp-hub's ready",
      base: (all) => all['mcp-hub'].readyMs,
      atMost: 1,
    },
  },
};
