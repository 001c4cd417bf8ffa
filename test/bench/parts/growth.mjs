// The host's own cost at ten times the size. The servers' processes are left out: their number is the user's choice.
import { setTimeout as sleep } from 'node:timers/promises';
import { onStand } from '../gateways/stand.mjs';
import { inRounds, median, timesOf } from '../support/statistics.mjs';
import { cpuMs, residentMb } from '../support/usage.mjs';

const LEAST = '1 server, 2 tools';
const SMALL = '20 servers, 1,000 tools';
const LARGE = '200 servers, 10,000 tools';
const REST_MS = 4000;

async function measure({ agent, nameOf, own }) {
  await sleep(REST_MS);
  const [startCpuMs, mb] = [cpuMs(own()), residentMb(own())];
  const repeat = nameOf('repeat');
  const call = () => agent.call(repeat, { text: 'again' });
  await timesOf(call, 1000);
  const p50 = median(await timesOf(call, 1000));
  const [lists, before] = [100, cpuMs(own())];
  await timesOf(() => agent.listTools(), lists);
  return { startCpuMs, mb, listCpuMs: (cpuMs(own()) - before) / lists, p50 };
}

const atSize =
  (servers, toolsEach = 50) =>
  () =>
    onStand('talaria', { servers, toolsEach }, measure);
/** 199 more servers against 19 more. */
const LINEAR = 10.5;
const linear = (label) => ({ label, against: SMALL, fixed: LEAST, atMost: LINEAR });

export const growth = {
  title: 'Growth at ten times the size',
  subject: LARGE,
  measure: (rounds) => inRounds(rounds, { [LEAST]: atSize(1, 2), [SMALL]: atSize(20), [LARGE]: atSize(200) }),
  rows: {
    startCpuMs: linear('CPU to start, ms'),
    mb: linear('memory, MB'),
    listCpuMs: linear('CPU per list, ms'),
    p50: { label: 'call p50, ms', against: SMALL },
  },
};
