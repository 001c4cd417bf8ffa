import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer } from 'vite';
import { FIXTURE, ROOT } from '../support/serve.mjs';

const SPAN_MS = 29 * 86_400_000;
const BATCH = 200;

/** Loads the product's own TypeScript. It listens on nothing. */
export const sources = await createServer({
  root: ROOT,
  configFile: false,
  optimizeDeps: { noDiscovery: true },
  server: { middlewareMode: true, ws: false, watch: null },
});
export const importSource = (path) => sources.ssrLoadModule(join(ROOT, path));

function detailOf(id) {
  if (id % 1009 === 0) return { kind: 'state', state: 'connected', failure: null };
  if (id % 11 === 0) return { kind: 'stderr', text: `INFO request ${id} was served from the cache` };
  const failed = id % 97 === 0;
  return {
    kind: 'call',
    tool: `tool_${id % 500}`,
    agent: `agent${id % 3}`,
    ms: (id * 7919) % 900,
    outcome: failed ? 'error' : 'ok',
    error: failed ? `No record ${id}` : null,
  };
}

/** A throwaway home whose history has `count` events of ten servers, spread over 29 days. */
export async function createHome(count) {
  const folder = mkdtempSync(join(tmpdir(), 'bench-'));
  const [home, hermes] = ['talaria', 'hermes'].map((name) => join(folder, name));
  for (const path of [home, hermes]) mkdirSync(path);

  const store = (await importSource('electron/node/history/sqlite-store.ts')).createHistoryStore(home);
  const start = Date.now() - SPAN_MS;
  const eventOf = (id) => ({
    id,
    time: start + Math.floor((id / count) * SPAN_MS),
    server: `server${id % 10}`,
    level: 'info',
    ...detailOf(id),
  });
  const before = process.cpuUsage();
  for (let first = 1; first <= count; first += BATCH)
    await store.append(Array.from({ length: BATCH }, (_, index) => eventOf(first + index)));
  const { user, system } = process.cpuUsage(before);
  const { bytes } = await store.summary(0);
  await store.close();

  return {
    folder,
    home,
    megabytes: bytes / 2 ** 20,
    cpuPerEvent: (user + system) / count,
    env: {
      ...process.env,
      TALARIA_HOME: home,
      HERMES_HOME: hermes,
      TALARIA_OSV_URL: 'off',
      LANGUAGE: 'en_US',
    },
    useServer(toolCount) {
      const args = [FIXTURE, JSON.stringify({ toolCount })];
      const server0 = { command: process.execPath, args, supports_parallel_tool_calls: true };
      writeFileSync(join(hermes, 'config.yaml'), JSON.stringify({ mcp_servers: { server0 } }, null, 2));
    },
  };
}
