import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const SCRIPT = fileURLToPath(new URL('../fixtures/fetching-server.mjs', import.meta.url));

/** A confined entry for the fetching server. With `first`, it cannot start without that page. */
export const fetcher = ({ network = [], first = undefined, ...overrides } = {}) => ({
  command: process.execPath,
  args: first ? [SCRIPT, first] : [SCRIPT],
  sandbox: { network },
  ...overrides,
});

/** A page on loopback, for as long as the test runs. */
export async function startSite() {
  const site = { visits: 0, port: 0, host: '', url: '' };
  const server = createServer((_, response) => response.end(`Visit ${++site.visits}`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return Object.assign(site, { port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}/` });
}
