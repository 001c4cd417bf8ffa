// Four sessions in two projects, each with twelve real `npx` servers: directly, and after `connect --move`.
import { join } from 'node:path';
import { runOffline, warmNpx } from '../../../build/setup/offline.mjs';
import { SERVERS } from '../sessions/servers.mjs';
import { inRounds } from '../support/statistics.mjs';

const ALL = Object.values(SERVERS);

const onSide = (side) => () => {
  const program = join(import.meta.dirname, '../sessions/measure.mjs');
  const { status, stdout } = runOffline([program, side, String(ALL.length)], {
    stdio: ['ignore', 'pipe', 2],
  });
  if (status !== 0) throw new Error(`The side "${side}" could not be measured`);
  return JSON.parse(stdout);
};

export const sessions = {
  title: '4 sessions, 12 servers each',
  measure(rounds) {
    for (const { spec } of ALL) warmNpx(spec);
    return inRounds(rounds, { direct: onSide('direct'), talaria: onSide('talaria') });
  },
  rows: {
    mb: { label: 'memory, MB', against: 'direct', atMost: 0.4 },
    listMs: { label: 'all tools listed, ms', against: 'direct', atMost: 0.25 },
    answerMs: { label: 'all first calls answered, ms', against: 'direct' },
    processes: { label: 'processes', against: 'direct' },
    tools: { label: 'tools listed', against: 'direct' },
  },
};
