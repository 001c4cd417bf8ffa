// Calls from sessions and projects that come and go, while servers are killed and hung and the config is edited.
// Usage: npm run soak -- [MINUTES]. Linux only. Exits 1 on a wrong answer, on anything left behind, and on a leak.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { withServe } from '../support/serve.mjs';
import { callAndCheck, openSession, tally, visit, visitVanishing } from './sessions.mjs';
import { configOf, createProject, MACHINE_WIDE, pick, PROJECTS, serverProcesses } from './setting.mjs';

const MINUTES = Number(process.argv[2] ?? 10);
const ROUNDS = 10;
const ROUTES = ['legacy', 'legacy', 'stateless', 'bridge', 'bridge'];
const ALLOWED_GROWTH = { heap: 1.15, descriptors: 2 };
/** How long a project's instance outlasts its last session, and how long any instance may take to end. */
const LASTS_MS = 10 * 60_000;
const ENDS_WITHIN_MS = 20_000;

const failures = [];
let [edits, faults] = [0, 0];

const instancesIn = ({ servers }) =>
  servers.flatMap(({ name, instances }) => instances.map((instance) => ({ name, ...instance })));

function causeTrouble({ talaria, writeConfig }) {
  faults++;
  const trouble = pick(['SIGKILL', 'SIGSTOP', 'edit']);
  if (trouble === 'edit') return writeConfig(configOf(++edits));
  const running = instancesIn(talaria('status')).filter(({ name, pid }) => pid && name !== 'lasting');
  const pid = pick(running)?.pid;
  if (serverProcesses().includes(String(pid))) process.kill(pid, trouble);
}

/** What should have ended, now that no session is open. Each instance that runs is two processes. */
function leftBehind(status, lastingEndsAt) {
  const mayLast = performance.now() < lastingEndsAt + ENDS_WITHIN_MS;
  const isLeft = ({ name, project, pid }) => {
    if (name === 'session' || name === 'own') return project !== null;
    return pid && !MACHINE_WIDE.includes(name) && !(name === 'lasting' && mayLast);
  };
  const instances = instancesIn(status);
  const strays = serverProcesses().length - 2 * instances.filter(({ pid }) => pid).length;
  const open = status.sessions.filter(({ client }) => client !== 'stateless');
  return [...instances.filter(isLeft), ...open, ...(strays > 0 ? [{ strays }] : [])];
}

/** Measured at rest, on one config, with every machine-wide server connected anew. */
async function measure({ host, talaria, writeConfig }, lastingEndsAt) {
  writeConfig(configOf(0));
  talaria('reload');
  for (const name of [...MACHINE_WIDE, 'own']) talaria('restart', name);
  const giveUpAt = performance.now() + ENDS_WITHIN_MS;
  let status, left;
  do {
    await sleep(5000);
    status = talaria('status');
    left = leftBehind(status, lastingEndsAt);
  } while (left.length > 0 && performance.now() < giveUpAt);
  failures.push(...left.map((each) => `left behind: ${JSON.stringify(each)}`));
  const isLasting = instancesIn(status).some(({ name, pid }) => name === 'lasting' && pid);
  if (!isLasting && performance.now() < lastingEndsAt) failures.push("a project's instance ended early");

  host.send('measure');
  const [heap] = await once(host, 'message');
  return {
    heapMb: Number((heap / 2 ** 20).toFixed(1)),
    descriptors: readdirSync(`/proc/${host.pid}/fd`).length,
    processes: serverProcesses().length,
    instances: instancesIn(status).length,
    sessions: status.sessions.length,
  };
}

async function soak(serve) {
  const { until, talaria, env } = serve;
  await until(({ event }) => event === 'settled');
  until(() => false).catch(() => {});
  const projects = PROJECTS.map((name) => createProject(env.HOME, name));
  talaria('trust', projects[PROJECTS.indexOf('trusted')]);
  const access = { ...talaria('agents', 'add', 'soak', '--projects', projects.join()), env, projects };

  const first = await openSession('bridge', createProject(env.HOME, 'once'), access);
  await callAndCheck(first, 'lasting');
  const lastingEndsAt = performance.now() + LASTS_MS;
  await first.close();

  const taken = [];
  while (taken.length < ROUNDS) {
    const end = performance.now() + (MINUTES * 60_000) / ROUNDS;
    const isOver = () => performance.now() > end;
    const repeat = async (work) => {
      while (!isOver()) await work();
    };
    await Promise.all([
      ...ROUTES.map((route) => repeat(() => visit(route, access, isOver))),
      repeat(() => visitVanishing(access, isOver)),
      repeat(() => sleep(4000).then(() => causeTrouble(serve))),
    ]);
    taken.push(await measure(serve, lastingEndsAt));
  }
  return taken;
}

const heapReporter = pathToFileURL(`${import.meta.dirname}/../support/report-heap.mjs`).href;
const samples = await withServe(configOf(0), soak, ['--expose-gc', '--import', heapReporter]);

console.table(samples);
console.log({ ...tally, faults, wrong: tally.wrong.length });
// The first rounds load code and fill bounded buffers.
const [warm, last] = [samples[2], samples.at(-1)];
const unanswered = [...Object.keys(configOf(0)), 'local'].filter((name) => !tally.answered[name]);
const verdict = [
  ...tally.wrong.slice(0, 10),
  ...failures.slice(0, 10),
  unanswered.length > 0 && `never answered: ${unanswered}`,
  last.heapMb > warm.heapMb * ALLOWED_GROWTH.heap && 'the heap grew',
  last.descriptors > warm.descriptors + ALLOWED_GROWTH.descriptors && 'file descriptors piled up',
  serverProcesses().length > 0 && 'processes outlived the host',
].filter(Boolean);
for (const failure of verdict) console.error(failure);
process.exitCode = verdict.length > 0 ? 1 : 0;
