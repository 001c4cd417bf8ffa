// One round of the sandbox's part. It runs real servers, so it runs with no network. Usage: node measure.mjs CASE
import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { attach } from '../support/agent.mjs';
import { ROOT, serveIn, withHome } from '../support/serve.mjs';
import { median, timesOf } from '../support/statistics.mjs';
import { proportionalMb, treeOf } from '../support/usage.mjs';

const SERVERS = 10;
const SETTLE_MS = 5000;
const CALLS = { warmUp: 2000, blocks: 40, inBlock: 100 };

const MODULES = realpathSync(join(ROOT, 'node_modules'));
const REAL = [join(MODULES, '@modelcontextprotocol/server-everything/dist/index.js')];
const CHEAP = [join(import.meta.dirname, '../gateways/cheap-server.mjs'), '2'];

const ENTRIES = {
  plain: (args) => ({ command: process.execPath, args }),
  srt(args, { HOME }) {
    const settings = join(HOME, 'srt.json');
    const network = { allowedDomains: ['example.com'], deniedDomains: [] };
    const filesystem = { denyRead: [], allowWrite: [], denyWrite: [] };
    // It searches the writable folders with ripgrep, and there are none.
    writeFileSync(settings, JSON.stringify({ network, filesystem, ripgrep: { command: 'true' } }));
    const srt = join(MODULES, '@anthropic-ai/sandbox-runtime/dist/cli.js');
    return {
      command: process.execPath,
      args: [srt, '--settings', settings, '--', process.execPath, ...args],
    };
  },
  talaria: (args) => ({
    ...ENTRIES.plain(args),
    sandbox: { network: ['example.com'], read: [MODULES, CHEAP[0]] },
  }),
};

/** Runs `use` once every server has connected. */
const withServers = (side, args, use) =>
  withHome((env) => {
    const entries = Array.from({ length: SERVERS }, (_, index) => [`s${index}`, ENTRIES[side](args, env)]);
    return serveIn(env, Object.fromEntries(entries), async ({ until, talaria, startedAt, host }) => {
      await until(({ event }) => event === 'settled');
      const startMs = performance.now() - startedAt;
      const { servers, url } = talaria('status');
      const down = servers.find(({ state }) => state !== 'connected');
      if (down) throw new Error(`${side}: ${down.name} is ${down.state}: ${down.error}`);
      return use({ startMs, host, url, talaria });
    });
  });

const startAndMemory = async (side) => ({
  ...(await withServers(side, REAL, async ({ startMs, host }) => {
    await sleep(SETTLE_MS);
    const pids = treeOf(host.pid);
    return { startMs, mb: proportionalMb(pids), processes: pids.length };
  })),
  cheapStartMs: await withServers(side, CHEAP, ({ startMs }) => startMs),
});

const withCaller = (side, use) =>
  withServers(side, CHEAP, async ({ url, talaria }) => {
    const agent = await attach({ url, token: talaria('agents', 'add', 'bench').token });
    let count = 0;
    async function call() {
      const text = `number ${++count}`;
      if ((await agent.call(`mcp_s${count % SERVERS}_repeat`, { text })) !== text)
        throw new Error(`A wrong answer to ${text}`);
    }
    try {
      await timesOf(call, CALLS.warmUp);
      return await use(call);
    } finally {
      await agent.leave();
    }
  });

/** A tenth of a call is less than the machine drifts, so both hosts run at once and take short turns. */
const callTimes = () =>
  withCaller('plain', (plain) =>
    withCaller('talaria', async (talaria) => {
      const sides = [plain, talaria].map((call) => ({ call, times: [] }));
      for (let block = 0; block < CALLS.blocks; block++)
        for (const { call, times } of block % 2 ? sides : sides.toReversed())
          times.push(...(await timesOf(call, CALLS.inBlock)));
      return { plain: median(sides[0].times), talaria: median(sides[1].times) };
    }),
  );

const [name] = process.argv.slice(2);
console.log(JSON.stringify(await (name === 'calls' ? callTimes() : startAndMemory(name))));
