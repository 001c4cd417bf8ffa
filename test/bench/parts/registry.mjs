// What an index of 30,000 entries costs: a search, the calls during a sync, and the idle host afterwards.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { ENTRIES, withLargeRegistry } from '../registry/large-registry.mjs';
import { attach } from '../support/agent.mjs';
import { CLI, serveIn, withHome } from '../support/serve.mjs';
import { inRounds, median, timesOf } from '../support/statistics.mjs';
import { argumentsOf, exactCpuMs, residentMb, treeOf } from '../support/usage.mjs';
import { longestWait } from './edits.mjs';

const SEARCH_LIMIT_MS = 20;
const WAIT_LIMIT_MS = 100;
/** Two hosts that have done the same differ by about this much. */
const SAME_SIZE = 1.03;
/** The index's process ends after 30 s. */
const REST_MS = 45_000;
/** As many as Discover shows. */
const RESULTS = 50;
const REPEATS = 5;
const QUERIES = [
  's',
  'a',
  'se',
  'serv',
  'mcp',
  'server',
  'for',
  'data',
  'github',
  'search the web',
  'for and t',
];

const SERVER = join(import.meta.dirname, '../gateways/cheap-server.mjs');
const SERVERS = { called: { command: process.execPath, args: [SERVER, '10'] } };

const ownProcesses = (host) => treeOf(host.pid).filter((pid) => !argumentsOf(pid).includes(SERVER));
const cpuOf = (host) => ownProcesses(host).reduce((sum, pid) => sum + exactCpuMs(pid), 0);
const run = (env, ...args) => promisify(execFile)(process.execPath, [CLI, '--json', ...args], { env });

async function search(env, query) {
  const { stdout, stderr } = await run(env, 'search', query, '--limit', String(RESULTS));
  if (stderr || JSON.parse(stdout).length !== RESULTS) throw new Error(`"${query}" fell short. ${stderr}`);
}

/** The same command to the same host, without the index. */
const status = (env) => run(env, 'status');

const settled = ({ until }) => until(({ event }) => event === 'settled');

async function restedMb(host) {
  await sleep(REST_MS);
  return residentMb(ownProcesses(host));
}

async function measureCalls(serve, command) {
  await settled(serve);
  const agent = await attach(serve.talaria('agents', 'add', 'bench'));
  let wallMs = 0;
  const call = () => agent.call('mcp_called_repeat', { text: 'again' });
  const timedCall = async () => (wallMs = Math.max(wallMs, ...(await timesOf(call, 1))));
  try {
    await timesOf(call, 1000);
    const waitMs = await longestWait(serve.host, timedCall, () => command(serve.env, 'mcp'));
    return { waitMs, wallMs };
  } finally {
    await agent.leave();
  }
}

/** The first command syncs. A search's cost is that of the host and of the index's process together. */
async function measureSearches(serve, command) {
  const { host, env } = serve;
  await settled(serve);
  await command(env, 'mcp');
  const medians = [];
  for (const query of QUERIES) {
    const costs = [];
    while (costs.length < REPEATS) {
      const before = cpuOf(host);
      await command(env, query);
      costs.push(cpuOf(host) - before);
    }
    medians.push(median(costs));
  }
  return { usualMs: median(medians), worstMs: Math.max(...medians), afterMb: await restedMb(host) };
}

async function measure(url, command) {
  const inHome = (use) => withHome((env) => use({ ...env, TALARIA_REGISTRY_URL: url }));
  return {
    ...(await inHome((env) => serveIn(env, SERVERS, (serve) => measureCalls(serve, command)))),
    ...(await inHome(async (env) => ({
      ...(await serveIn(env, SERVERS, (serve) => measureSearches(serve, command))),
      restartedMb: await serveIn(env, SERVERS, (serve) => settled(serve).then(() => restedMb(serve.host))),
    }))),
  };
}

const within = (label, ms, atMost) => ({ label, against: `${ms} ms`, base: () => ms, atMost });
const size = (label) => ({ label, against: 'never searched', atMost: SAME_SIZE });

export const registry = {
  title: `A registry of ${ENTRIES.toLocaleString('en')} entries`,
  measure: (rounds) =>
    withLargeRegistry((url) =>
      inRounds(rounds, { 'never searched': () => measure(url, status), talaria: () => measure(url, search) }),
    ),
  rows: {
    usualMs: within('the median query, ms of CPU', SEARCH_LIMIT_MS),
    worstMs: within('the costliest query, ms of CPU', SEARCH_LIMIT_MS, 1),
    waitMs: within("a call's longest wait during a sync, ms of CPU", WAIT_LIMIT_MS, 1),
    wallMs: within('the same by the clock, ms', WAIT_LIMIT_MS),
    afterMb: size('idle after a sync and searches, MB'),
    restartedMb: size('idle after a restart, MB'),
  },
};
