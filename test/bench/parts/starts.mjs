// Eight real servers written as `npx -y NAME@VERSION`: under a warm npx, and from Talaria's store.
import { join } from 'node:path';
import { runOffline, warmNpx } from '../../../build/setup/offline.mjs';
import { STARTED } from '../starts/servers.mjs';

const ALL = Object.values(STARTED);
const eachServer = { against: 'servers', base: () => ALL.length };

export const starts = {
  title: `Starting ${ALL.length} npx servers`,
  measure(rounds) {
    for (const { spec } of ALL) warmNpx(spec);
    const program = join(import.meta.dirname, '../starts/measure.mjs');
    const { status, stdout } = runOffline([program, String(rounds)], { stdio: ['ignore', 'pipe', 2] });
    if (status !== 0) throw new Error('The starts could not be measured');
    return JSON.parse(stdout);
  },
  rows: {
    processes: { label: 'processes', ...eachServer, atMost: 1 },
    answerMs: { label: 'time to each first answer, summed, ms', against: 'npx', atMost: 0.5 },
    mb: { label: 'the servers’ memory, MB', against: 'npx', atMost: 0.6 },
    withHostMb: { label: 'the same with the host’s, MB', against: 'npx' },
    offline: { label: 'answer with no registry', ...eachServer, atLeast: 1 },
  },
};
