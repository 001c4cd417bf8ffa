// What confinement adds to ten servers: with no sandbox, each behind the library's own `srt` command, and in Talaria's.
import { join } from 'node:path';
import { runOffline } from '../../../build/setup/offline.mjs';
import { inRounds } from '../support/statistics.mjs';

function measured(name) {
  const program = join(import.meta.dirname, '../sandbox/measure.mjs');
  const { status, stdout } = runOffline([program, name], { stdio: ['ignore', 'pipe', 2] });
  if (status !== 0) throw new Error(`The case "${name}" could not be measured`);
  return JSON.parse(stdout);
}

export const sandbox = {
  title: '10 servers in a sandbox',
  async measure(rounds) {
    const cases = ['plain', 'srt', 'talaria', 'calls'].map((name) => [name, () => measured(name)]);
    const { calls, ...all } = await inRounds(rounds, Object.fromEntries(cases));
    for (const [side, callMs] of Object.entries(calls)) all[side].callMs = callMs;
    return all;
  },
  rows: {
    mb: {
      label: 'memory, MB (the ratio is of what each adds)',
      against: 'srt',
      fixed: 'plain',
      atMost: 1 / 3,
    },
    startMs: { label: 'all connected, ms', against: 'plain', atMost: 1.5 },
    callMs: { label: 'call p50, ms', against: 'plain', atMost: 1.1 },
    cheapStartMs: { label: 'all connected, with servers that load nothing, ms', against: 'plain' },
    processes: { label: 'processes', against: 'plain' },
  },
};
