// One server behind each gateway: what a call costs, small and large, and the memory before and after.
import { setTimeout as sleep } from 'node:timers/promises';
import { PEER_NAMES } from '../gateways/contenders.mjs';
import { onStand } from '../gateways/stand.mjs';
import { inRounds, median, timesOf } from '../support/statistics.mjs';
import { cpuMs, residentMb } from '../support/usage.mjs';

const CALLS = { warmUp: 1000, inTurn: 1000, atOnce: 6000 };
const AT_ONCE = 32;
/** Large results are asked for one after another, for this long. */
const LARGE_CALLS_MS = 2500;
/** Long enough for what a gateway puts off until after its start. */
const REST_MS = 4000;

async function measure({ agent, nameOf, own }) {
  const [repeat, fill] = [nameOf('repeat'), nameOf('fill')];
  let count = 0;
  async function smallCall() {
    const text = `number ${++count}`;
    if ((await agent.call(repeat, { text })) !== text) throw new Error(`A wrong answer to ${text}`);
  }
  async function largeCallMs(length) {
    const times = [];
    const call = async () => {
      if ((await agent.call(fill, { length })).length !== length) throw new Error('A result was cut');
    };
    for (const end = performance.now() + LARGE_CALLS_MS; performance.now() < end;)
      times.push(...(await timesOf(call, 1).catch(() => [Infinity])));
    return median(times);
  }

  await sleep(REST_MS);
  const idleMb = residentMb(own());
  await timesOf(smallCall, CALLS.warmUp);
  const p50 = median(await timesOf(smallCall, CALLS.inTurn));
  const [cpuBefore, start] = [cpuMs(own()), performance.now()];
  await timesOf(smallCall, CALLS.atOnce, AT_ONCE);
  return {
    p50,
    perSecond: (CALLS.atOnce * 1000) / (performance.now() - start),
    cpu: ((cpuMs(own()) - cpuBefore) * 1000) / CALLS.atOnce,
    idleMb,
    loadedMb: residentMb(own()),
    large: await largeCallMs(8e6),
    huge: await largeCallMs(32e6),
  };
}

const ofPeers = (all, figure) => PEER_NAMES.map((name) => all[name][figure]);

export const calls = {
  title: 'Calls to one server',
  needsPeers: true,
  measure: (rounds) =>
    inRounds(
      rounds,
      Object.fromEntries(
        ['floor', ...PEER_NAMES, 'talaria'].map((name) => [
          name,
          () => onStand(name, { servers: 1, toolsEach: 2 }, measure),
        ]),
      ),
    ),
  rows: {
    p50: { label: 'call p50, ms', against: 'floor', atMost: 1.5 },
    perSecond: {
      label: `calls/s, ${AT_ONCE} at once`,
      against: 'the best peer',
      base: (all) => Math.max(...ofPeers(all, 'perSecond')),
      atLeast: 2,
    },
    cpu: {
      label: 'CPU per call, µs',
      against: 'the best peer',
      base: (all) => Math.min(...ofPeers(all, 'cpu')),
      atMost: 0.5,
    },
    large: { label: '8 MB result, ms', against: 'floor', atMost: 1.3 },
    huge: { label: '32 MB result, ms', against: 'floor', atMost: 1.3 },
    idleMb: { label: 'idle, MB', against: 'mcp-hub', atMost: 1.5 },
    loadedMb: { label: 'after load, MB', against: 'mcp-hub', atMost: 1 },
  },
};
