// Puts one gateway on the stand: a home and a port of its own, and nothing left of it afterwards.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { attach } from '../support/agent.mjs';
import { withHome } from '../support/serve.mjs';
import { argumentsOf, treeOf } from '../support/usage.mjs';
import { CONTENDERS } from './contenders.mjs';

const SERVER = join(import.meta.dirname, 'cheap-server.mjs');
const POLL_MS = 10;
const READY_WITHIN_MS = 120_000;

async function unusedPort() {
  const listener = createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const { port } = listener.address();
  await new Promise((resolve) => listener.close(resolve));
  return String(port);
}

/** Attaches as soon as the gateway lets it, and asks until every tool is listed. */
async function awaitTools(access, count) {
  let agent;
  for (
    const giveUpAt = performance.now() + READY_WITHIN_MS;
    performance.now() < giveUpAt;
    await sleep(POLL_MS)
  ) {
    agent ??= await attach(access).catch(() => undefined);
    const tools = await agent?.listTools().catch(() => undefined);
    if (tools?.length >= count) return { agent, tools };
  }
  throw new Error(`${count} tools were not listed within ${READY_WITHIN_MS} ms`);
}

function killAll(pids) {
  for (const pid of pids) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It ended with its parent.
    }
  }
}

/**
 * Hands `use` a function that starts the gateway, runs a measurement once all the tools are listed, and stops it.
 * It can be called again, for a second start in the same home. While the file `gate` exists, no server answers.
 */
export const withStand = (name, { servers: serverCount, toolsEach }, use) =>
  withHome(async (env) => {
    const gate = join(env.HOME, 'gate');
    const server = { command: process.execPath, args: [SERVER, String(toolsEach), gate] };
    const port = await unusedPort();
    const { args, ...access } = CONTENDERS[name]({ port, env, servers: Array(serverCount).fill(server) });

    async function run(measure) {
      const startedAt = performance.now();
      const gateway = spawn(process.execPath, args, { env, cwd: env.HOME, stdio: 'ignore' });
      const exited = once(gateway, 'exit');
      let agent, tools;
      try {
        ({ agent, tools } = await awaitTools(
          { url: `http://127.0.0.1:${port}/mcp`, ...access },
          serverCount * toolsEach,
        ));
        return await measure({
          agent,
          env,
          readyMs: performance.now() - startedAt,
          nameOf: (original) => tools.find((tool) => tool.name.endsWith(original)).name,
          /** The gateway and its helpers, without the servers. */
          own: () => treeOf(gateway.pid).filter((pid) => argumentsOf(pid)[1] !== SERVER),
        });
      } finally {
        await agent?.leave();
        killAll(treeOf(gateway.pid));
        await exited;
      }
    }
    return use(run, gate);
  });

/** One start and one measurement. */
export const onStand = (name, size, measure) => withStand(name, size, (run) => run(measure));
