// How much of the host's processor time a call can have to wait for, when one of a thousand servers is edited.
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { attach } from '../support/agent.mjs';
import { CLI, serveIn, withHome } from '../support/serve.mjs';
import { timesOf } from '../support/statistics.mjs';
import { exactCpuMs } from '../support/usage.mjs';

const SERVERS = 1000;
const TOOLS_EACH = 10;
/** A new lazy server runs once to be listed, and a thousand at once would not fit in memory. */
const ADDED_AT_ONCE = 100;
const AFTERMATH_MS = 2000;
const LIMIT_MS = 100;

const server = (entry) => ({
  command: process.execPath,
  args: [join(import.meta.dirname, '../gateways/cheap-server.mjs'), String(TOOLS_EACH)],
  ...entry,
});

/** Two of the servers run. The rest are lazy. */
const configOf = (count) =>
  stringify({
    mcp_servers: {
      edited: server({ enabled: true }),
      called: server(),
      ...Object.fromEntries(
        Array.from({ length: count - 2 }, (_, n) => [`lazy${n}`, server({ lazy: true })]),
      ),
    },
  });

const configPath = (env) => join(env.HERMES_HOME, 'config.yaml');

const EDITS = {
  setMs: (env, enabled) =>
    promisify(execFile)(process.execPath, [CLI, 'set', 'edited', 'enabled', String(enabled)], { env }),
  handMs(env, enabled) {
    const text = readFileSync(configPath(env), 'utf8');
    writeFileSync(configPath(env), text.replace(/enabled: \w+/, `enabled: ${enabled}`));
  },
};

async function storeLists({ until, env }) {
  await until(({ event }) => event === 'settled');
  const listed = new Set();
  for (let count = ADDED_AT_ONCE; count <= SERVERS; count += ADDED_AT_ONCE) {
    writeFileSync(configPath(env), configOf(count));
    await until(({ server, state }) => state === 'idle' && listed.add(server).size === count - 2);
  }
  await sleep(AFTERMATH_MS);
}

/** Calls without a pause during `work`, and answers the most that the host computed between two answers. */
export async function longestWait(host, call, work) {
  let isOver = false;
  const working = work().finally(() => (isOver = true));
  let longest = 0;
  for (let before = exactCpuMs(host.pid); !isOver;) {
    await call();
    const now = exactCpuMs(host.pid);
    [longest, before] = [Math.max(longest, now - before), now];
  }
  await working;
  return longest;
}

async function measureEdits({ until, talaria, host, env }, rounds) {
  await until(({ event }) => event === 'settled');
  const access = talaria('agents', 'add', 'bench');
  const [caller, lister] = [await attach(access), await attach(access)];
  const call = () => caller.call('mcp_called_repeat', { text: 'again' });

  async function expectListed(servers) {
    const { length } = await lister.listTools();
    if (length !== servers * TOOLS_EACH) throw new Error(`${length} tools are listed for ${servers} servers`);
  }

  /** An edit lasts until the server has followed it and an agent has fetched the new list, and a while longer. */
  async function edit(change, enabled) {
    const wanted = enabled ? 'connected' : 'disabled';
    await Promise.all([
      change(env, enabled),
      until(({ server, state }) => server === 'edited' && state === wanted),
    ]);
    await expectListed(enabled ? SERVERS : SERVERS - 1);
    await sleep(AFTERMATH_MS);
  }

  try {
    await expectListed(SERVERS);
    await timesOf(call, 1000);
    const figures = { quietMs: await longestWait(host, call, () => sleep(AFTERMATH_MS)) };
    for (let round = 0; round < rounds; round++)
      for (const [figure, change] of Object.entries(EDITS))
        for (const enabled of [false, true]) {
          const waited = await longestWait(host, call, () => edit(change, enabled));
          figures[figure] = Math.max(figures[figure] ?? 0, waited);
        }
    return figures;
  } finally {
    await Promise.all([caller.leave(), lister.leave()]);
  }
}

const wait = (label, atMost) => ({ label, against: `${LIMIT_MS} ms`, base: () => LIMIT_MS, atMost });

export const edits = {
  title: "A call's longest wait among 1,000 servers",
  measure: (rounds) =>
    withHome(async (env) => {
      writeFileSync(configPath(env), configOf(2));
      await serveIn(env, undefined, storeLists);
      return { talaria: await serveIn(env, undefined, (serve) => measureEdits(serve, rounds)) };
    }),
  rows: {
    quietMs: wait('with no edit, ms of CPU'),
    setMs: wait('during `talaria set`, ms of CPU', 1),
    handMs: wait('during a hand edit, ms of CPU', 1),
  },
};
