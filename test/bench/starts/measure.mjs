// Both sides of the `starts` part, in namespaces of their own. It prints their figures as JSON.
// Usage: measure.mjs ROUNDS
import { createHash } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cacheFolder, requireOffline } from '../../../build/setup/offline.mjs';
import { startVerdaccio } from '../../support/verdaccio.mjs';
import { openSession } from '../sessions/session.mjs';
import { attach } from '../support/agent.mjs';
import { serveIn, withHome } from '../support/serve.mjs';
import { inRounds, rounded } from '../support/statistics.mjs';
import { proportionalMb, treeOf } from '../support/usage.mjs';
import { STARTED } from './servers.mjs';

const TIME_TO_STORE_MS = 3000;
const REST_MS = 10_000;

requireOffline();
const names = Object.keys(STARTED);
const total = (values) => values.reduce((sum, value) => sum + value, 0);

function entryOf(name) {
  const { spec, args = [], env = {} } = STARTED[name];
  return { command: 'npx', args: ['-y', spec, ...args], env };
}

/** Publishes what `warmNpx` fetched, with all that it needs. */
async function fill(registry) {
  for (const { spec } of Object.values(STARTED)) {
    const from = join(
      cacheFolder(),
      'npx/_npx',
      createHash('sha512').update(spec).digest('hex').slice(0, 16),
    );
    await registry.republish(spec.slice(0, spec.lastIndexOf('@')), { from });
  }
}

const isRight = (name, text) => STARTED[name].answer.test(text);

/** Starts the servers one after another. `start` gives the first answer, and `pidsOf` each one's first process. */
async function startEach(start, pidsOf) {
  const times = {};
  for (const name of names) {
    const startedAt = performance.now();
    const text = await start(name);
    times[name] = performance.now() - startedAt;
    if (!isRight(name, text)) throw new Error(`${name} answered ${text}`);
  }
  await sleep(REST_MS);
  const pids = pidsOf();
  const trees = names.map((name) => treeOf(pids[name]));
  const sizes = trees.map(proportionalMb);
  console.error(
    names.map((name, at) => `  ${name}: ${rounded(times[name])} ms, ${rounded(sizes[at])} MB`).join('\n'),
  );
  return { processes: trees.flat().length, answerMs: total(Object.values(times)), mb: total(sizes) };
}

async function underNpx(env) {
  const sessions = {};
  async function start(name) {
    sessions[name] = await openSession({ [name]: entryOf(name) }, env.HOME, env);
    return sessions[name].call(name, ...STARTED[name].call);
  }
  const figures = await startEach(start, () =>
    Object.fromEntries(names.map((name) => [name, sessions[name].pidOf(name)])),
  );
  await Promise.all(Object.values(sessions).map((session) => session.close()));
  return { ...figures, withHostMb: figures.mb };
}

/** Each time a new host, in which every server waits for its first call. */
function withHost(env, work) {
  const servers = Object.fromEntries(names.map((name) => [name, { ...entryOf(name), lazy: true }]));
  return serveIn(env, servers, async ({ until, talaria, host }) => {
    const { url } = await until(({ event }) => event === 'listening');
    await until(({ event }) => event === 'settled');
    until(() => false).catch(() => {});
    const name = `bench${host.pid}`;
    const agent = await attach({ url, token: talaria('agents', 'add', name).token });
    await sleep(TIME_TO_STORE_MS);
    function call(server) {
      const [tool, values = {}] = STARTED[server].call;
      const params = { name: `mcp_${server}_${tool.replace(/\W/g, '_')}`, arguments: values };
      return agent.ask('tools/call', params).then(JSON.stringify, ({ message }) => message);
    }
    const status = () => talaria('status').servers;
    return work({ call, status, host }).finally(() => agent.leave());
  });
}

async function fromStore(env, registry) {
  const figures = await withHost(env, async ({ call, status, host }) => {
    const running = status().filter(({ state }) => state !== 'idle');
    if (running.length > 0) throw new Error(`Not idle: ${JSON.stringify(running)}`);
    const started = await startEach(call, () =>
      Object.fromEntries(status().map(({ name, pid }) => [name, pid])),
    );
    return { ...started, withHostMb: proportionalMb(treeOf(host.pid)) };
  });
  await registry.stop();
  const answers = await withHost(env, ({ call }) => Promise.all(names.map(call)));
  await registry.start();
  return { ...figures, offline: names.filter((name, at) => isRight(name, answers[at])).length };
}

const registry = await startVerdaccio();
try {
  await fill(registry);
  const figures = await withHome(async (env) => {
    registry.writeNpmrc(env.HOME);
    appendFileSync(join(env.HOME, '.npmrc'), 'ignore-scripts=true\naudit=false\n');
    console.error('Installing, unmeasured');
    await underNpx(env);
    await withHost(env, ({ call }) => Promise.all(names.map(call)));
    return inRounds(Number(process.argv[2]), {
      npx: () => underNpx(env),
      talaria: () => fromStore(env, registry),
    });
  });
  console.log(JSON.stringify(figures));
} finally {
  await registry.close();
}
