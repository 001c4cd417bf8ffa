// Calls from agents that come and go, while servers are killed and hung and the config is edited. Linux only.
// Usage: node test/bench/soak.mjs [MINUTES]. Exits 1 on a lost or doubled answer, a stray process or a leak.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI, FIXTURE, withServe } from './support/serve.mjs';

const MINUTES = Number(process.argv[2] ?? 10);
const ROUNDS = 10;
const AGENT_KINDS = ['legacy', 'legacy', 'stateless', 'bridge'];
const ALLOWED_GROWTH = { heap: 1.15, descriptors: 2 };

const marker = `soak-${process.pid}`;
const server = (entry) => ({
  command: process.execPath,
  args: [FIXTURE, JSON.stringify({ grandchild: true })],
  timeout: 2,
  keepalive_interval: 3,
  circuit_breaker: { cooldown: 1 },
  ...entry,
  env: { SOAK: marker, ...entry?.env },
});
const configOf = (edit) => ({
  serial: server({ timeout: 2 + (edit % 2) }),
  parallel: server({ supports_parallel_tool_calls: true }),
  edited: server({ env: { EDIT: String(edit) } }),
  own: server({ shared: false }),
  ...(edit % 2 && { [`passing${edit}`]: server() }),
});
const CALLED = ['serial', 'parallel', 'parallel', 'edited', 'own'];

let seed = 7411;
const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
const tally = { calls: 0, answered: 0, refused: 0, agents: 0, faults: 0, wrong: [] };

function serverProcesses() {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`SOAK=${marker}\0`);
    } catch {
      return false;
    }
  });
}

async function visit(kind, { url, token, env }, isOver) {
  const versionNegotiation = { mode: kind === 'stateless' ? 'auto' : 'legacy' };
  const client = new Client({ name: 'soak', version: '1.0.0' }, { versionNegotiation });
  // The SDK reports a second answer to one request as a response with an unknown id.
  client.onerror = ({ message }) => message.includes('unknown message ID') && tally.wrong.push(message);
  const transport =
    kind === 'bridge'
      ? new StdioClientTransport({ command: process.execPath, args: [CLI, 'stdio'], env })
      : new StreamableHTTPClientTransport(new URL(url), {
          requestInit: { headers: { authorization: `Bearer ${token}` } },
        });
  await client.connect(transport);
  tally.agents++;
  for (let left = pick([20, 100, 400]); left > 0 && !isOver(); left--) {
    const text = `call ${++tally.calls}`;
    try {
      const result = await client.callTool({ name: `mcp_${pick(CALLED)}_echo`, arguments: { text } });
      if (result.isError) tally.refused++;
      else if (result.content[0].text === text) tally.answered++;
      else tally.wrong.push(`${text} was answered with ${result.content[0].text}`);
    } catch (error) {
      tally.wrong.push(`${text}: ${error.message}`);
    }
    await sleep(10);
  }
  await transport.terminateSession?.();
  await client.close();
}

let edits = 0;
async function causeTrouble({ talaria, writeConfig }) {
  tally.faults++;
  const trouble = pick(['SIGKILL', 'SIGSTOP', 'edit']);
  if (trouble === 'edit') return writeConfig(configOf(++edits));
  const { pid } = pick(talaria('status').servers);
  if (serverProcesses().includes(String(pid))) process.kill(pid, trouble);
}

/** Measured at rest, on one config, with every server connected anew. */
async function measure({ host, talaria, writeConfig }) {
  writeConfig(configOf(0));
  for (const name of Object.keys(talaria('reload').servers)) talaria('restart', name);
  await sleep(5000);
  host.send('measure');
  const [heap] = await once(host, 'message');
  const descriptors = readdirSync(`/proc/${host.pid}/fd`).length;
  return { heapMb: Number((heap / 2 ** 20).toFixed(1)), descriptors, processes: serverProcesses().length };
}

const heapReporter = [
  '--expose-gc',
  '--import',
  pathToFileURL(`${import.meta.dirname}/support/report-heap.mjs`).href,
];
const samples = await withServe(
  configOf(0),
  async (serve) => {
    await serve.until(({ event }) => event === 'settled');
    serve.until(() => false).catch(() => {});
    const access = { ...serve.talaria('agents', 'add', 'soak'), env: serve.env };
    const taken = [];
    while (taken.length < ROUNDS) {
      const end = performance.now() + (MINUTES * 60_000) / ROUNDS;
      const isOver = () => performance.now() > end;
      const repeat = async (work) => {
        while (!isOver()) await work();
      };
      await Promise.all([
        ...AGENT_KINDS.map((kind) => repeat(() => visit(kind, access, isOver))),
        repeat(() => sleep(4000).then(() => causeTrouble(serve))),
      ]);
      taken.push(await measure(serve));
    }
    return taken;
  },
  heapReporter,
);

console.table(samples);
console.log({ ...tally, wrong: tally.wrong.length });
// The first rounds load code and fill bounded buffers.
const [warm, last] = [samples[2], samples.at(-1)];
const failures = [
  ...tally.wrong.slice(0, 10),
  last.heapMb > warm.heapMb * ALLOWED_GROWTH.heap && 'the heap grew',
  last.descriptors > warm.descriptors + ALLOWED_GROWTH.descriptors && 'file descriptors piled up',
  last.processes > warm.processes && 'processes piled up',
  serverProcesses().length > 0 && 'processes outlived the host',
].filter(Boolean);
for (const failure of failures) console.error(failure);
process.exitCode = failures.length > 0 ? 1 : 0;
