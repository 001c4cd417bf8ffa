// Measures `search` mode on the tools of published servers: the listing it saves, and how often it finds the right tool.
// Linux only: each server runs in a network namespace of its own, so that none can call home.
import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { installOutside } from '../support/install.mjs';
import { withServe } from '../support/serve.mjs';

const read = (name) => JSON.parse(readFileSync(join(import.meta.dirname, name), 'utf8'));
const published = read('servers.json');

const folder = process.argv[2] ?? join(tmpdir(), 'talaria-published-servers');
installOutside(
  folder,
  Object.values(published).map((server) => server.package),
);

const entryOf = ({ bin, args = [], needs = [] }) => ({
  command: 'unshare',
  args: ['--map-root-user', '--net', join(folder, 'node_modules/.bin', bin), ...args],
  env: Object.fromEntries(needs.map((name) => [name, 'none'])),
});
const servers = Object.fromEntries(
  Object.entries(published).map(([name, server]) => [name, entryOf(server)]),
);

/** What a model is shown of a list, in characters, which is what the panel's token estimate counts. */
const sizeOf = (tools) =>
  JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })))
    .length;

await withServe(servers, async ({ until, talaria }) => {
  const { failed } = await until(({ event }) => event === 'settled');
  if (failed > 0) throw new Error(`${failed} servers did not start`);
  async function attach(mode) {
    const { url, token } = talaria('agents', 'add', mode, '--mode', mode);
    const client = new Client({ name: 'bench', version: '1.0.0' });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
    return { client, tools: (await client.listTools()).tools };
  }

  const [all, search] = [await attach('all'), await attach('search')];
  const saving = 100 * (1 - sizeOf(search.tools) / sizeOf(all.tools));
  console.log(`${all.tools.length} tools; search mode lists ${saving.toFixed(1)}% less`);
  for (const file of ['queries.json', 'jargon.json', 'tasks.json', 'held-out.json']) {
    const ranks = [];
    for (const [query, right] of Object.entries(read(file))) {
      const { structuredContent } = await search.client.callTool({
        name: 'mcp_talaria_search_tools',
        arguments: { query },
      });
      ranks.push(structuredContent.tools.findIndex(({ name }) => right.includes(name)));
      // The held-out misses stay unseen, so that nobody tunes on them.
      if (ranks.at(-1) === -1 && file !== 'held-out.json') console.log(`missed: ${query}`);
    }
    const [found, first] = [ranks.filter((rank) => rank >= 0), ranks.filter((rank) => rank === 0)];
    console.log(`${file}: of ${ranks.length}, ${found.length} in the top five, ${first.length} first`);
  }
  await Promise.all([all.client.close(), search.client.close()]);
});
