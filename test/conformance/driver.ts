// The client of the client conformance run. A whole host does the work; this file only plays its agent.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Payload } from '#core/base/payload';
import { isAtRest } from '#core/servers/supervisor';
import { createLocalHost } from '#node/host/local-host';
import { failureOf } from '#shared/server';
import { runAuthScenario } from './auth-driver';

const NAME = 'server';
const options = {
  signal: new AbortController().signal,
  // It accepts every form without filling anything in.
  agent: {
    capabilities: { elicitation: {}, sampling: {}, roots: {} },
    ask: async () => ({ result: Payload.of({ action: 'accept', content: {} }) }),
  },
};

async function useEverything({ fleet, calls, clients }, toolCalls) {
  const caller = clients.callerOf(
    await clients.of({ origin: 'cli', closed: new AbortController().signal }, {}),
  );
  const server = fleet.get(NAME);
  const status = await server.primary.supervisor.until((now) => isAtRest(now) || !!failureOf(now));
  if (failureOf(status)) throw new Error(failureOf(status).summary.message);
  const { tools, resources, prompts } = server.listing.offering;

  const replies = [];
  for (const params of toolCalls ??
    tools.map(({ name }) => ({ name, arguments: name === 'add_numbers' ? { a: 2, b: 3 } : {} }))) {
    const tool = fleet.catalog.findOriginal(NAME, params.name);
    replies.push(await calls.callTool(caller, tool.name, Payload.of(params), options));
  }
  for (const { uri } of resources)
    replies.push(
      await calls.forward(
        caller,
        { server: NAME, kind: 'resources', method: 'resources/read' },
        Payload.of({ uri }),
        options,
      ),
    );
  for (const { name } of prompts)
    replies.push(
      await calls.forward(
        caller,
        { server: NAME, kind: 'prompts', method: 'prompts/get' },
        Payload.of({ name }),
        options,
      ),
    );
  const unanswered = replies.find(({ outcome }) => outcome !== 'ok' && outcome !== 'error');
  if (unanswered) throw new Error((unanswered.answer.result ?? unanswered.answer.error).text);
}

async function runScenario({ url, context }) {
  const home = await mkdtemp(join(tmpdir(), 'driver-'));
  await writeFile(join(home, 'config.yaml'), JSON.stringify({ mcp_servers: { [NAME]: { url } } }));
  const env = { TALARIA_HOME: home, HERMES_HOME: home, TALARIA_OSV_URL: 'off', TALARIA_TOKEN_STORE: 'file' };
  const host = await createLocalHost(home, env, { mode: 'serve' }, {});
  try {
    host.core.start();
    await useEverything(host.core, context.toolCalls);
  } finally {
    await host.stop();
    await rm(home, { recursive: true, force: true });
  }
}

const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
await (scenario.startsWith('auth/') ? runAuthScenario : runScenario)({
  scenario,
  url: process.argv.at(-1),
  context: JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}'),
  protocolVersion: process.env.MCP_CONFORMANCE_PROTOCOL_VERSION,
});
