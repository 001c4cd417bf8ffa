// One side of the `sessions` part, alone in its namespaces. It prints its figures as JSON.
// Usage: measure.mjs direct|talaria SERVERS
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { requireOffline, useWarmNpx } from '../../../build/setup/offline.mjs';
import { serveIn, withHome } from '../support/serve.mjs';
import { proportionalMb } from '../support/usage.mjs';
import { SERVERS } from './servers.mjs';
import { openSession } from './session.mjs';

const PROJECT_OF_SESSION = ['shop', 'shop', 'blog', 'blog'];
const TIME_TO_STORE_MS = 3000;
const REST_MS = 10_000;

requireOffline();
const [side, count] = process.argv.slice(2);
const names = Object.keys(SERVERS).slice(0, Number(count));

const settingsPath = ({ HOME }) => join(HOME, '.claude.json');
const entriesIn = (env) => JSON.parse(readFileSync(settingsPath(env), 'utf8')).mcpServers;

function furnish(env) {
  useWarmNpx(env.HOME);
  const entries = names.map((name) => {
    const { spec, args = [], env: variables } = SERVERS[name];
    return [name, { type: 'stdio', command: 'npx', args: ['-y', spec, ...args], env: variables }];
  });
  writeFileSync(settingsPath(env), JSON.stringify({ mcpServers: Object.fromEntries(entries) }, null, 2));
  for (const project of PROJECT_OF_SESSION) {
    mkdirSync(join(env.HOME, project, '.git'), { recursive: true });
    writeFileSync(join(env.HOME, project, 'eslint.config.mjs'), 'export default [{}];\n');
    writeFileSync(join(env.HOME, project, 'index.js'), '');
  }
}

const openIn = (env, project) => openSession(entriesIn(env), join(env.HOME, project), env);

async function use(session, name) {
  const { call, answer } = SERVERS[name];
  const text = await session.call(name, ...call);
  if (!answer.test(text)) throw new Error(`${name} answered ${text}`);
}

/** Yesterday's session: it fills the disk cache for both sides, and leaves Talaria its stored lists. */
async function warmUp(env) {
  const session = await openIn(env, PROJECT_OF_SESSION[0]);
  await Promise.all(names.map((name) => use(session, name)));
  await sleep(TIME_TO_STORE_MS);
  await session.close();
}

/** All that runs in this namespace, but for its first process and this one. */
const measuredProcesses = () =>
  readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 1 && pid !== process.pid);

async function measure(env) {
  await sleep(REST_MS);
  const startedAt = performance.now();
  const sessions = await Promise.all(PROJECT_OF_SESSION.map((project) => openIn(env, project)));
  const listMs = performance.now() - startedAt;
  // Each session uses another quarter, so that the choice of light or heavy servers favours neither side.
  await Promise.all(names.map((name, index) => use(sessions[index % sessions.length], name)));
  const answerMs = performance.now() - startedAt;
  await sleep(REST_MS);
  const processes = measuredProcesses();
  const mb = proportionalMb(processes);
  await Promise.all(sessions.map((session) => session.close()));
  const tools = sessions.flatMap((session) => names.flatMap(session.toolsOf)).length;
  return { mb, listMs, answerMs, processes: processes.length, tools };
}

const SIDES = {
  async direct(env) {
    await warmUp(env);
    return measure(env);
  },

  async talaria(env) {
    const withHost = (work) =>
      serveIn(env, undefined, async (serve) => {
        await serve.until(({ event }) => event === 'settled');
        serve.until(() => false).catch(() => {});
        return work(serve);
      });
    await withHost(async ({ talaria }) => {
      const { moved, stayed } = talaria('connect', 'claude-code', '--move');
      if (moved.length !== names.length) throw new Error(`Not all were moved: ${JSON.stringify(stayed)}`);
      await warmUp(env);
    });
    // A new host has nothing but what the last one stored.
    return withHost(() => measure(env));
  },
};

const figures = await withHome((env) => {
  furnish(env);
  return SIDES[side](env);
});
console.log(JSON.stringify(figures));
