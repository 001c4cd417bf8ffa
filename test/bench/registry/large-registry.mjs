// A registry of generated entries, as long as real ones and with words as unevenly spread. It runs in a thread of
// its own, so that serving a page does not hold up the calls that are being timed.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';

export const ENTRIES = 30_000;
const PAGE = 100;
const COMMON =
  `for and the with to a ai data api search tools agents access your via from manage context model protocol
  management integration service analysis github database files web browser weather notion slack postgres`.split(
    /\s+/,
  );
const SYLLABLES = 'sa se co ca ta te pro ma mi de an in re lo ver con ser ba ki no gi tu fa da'.split(' ');

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
const pick = (list) => list[Math.floor(random() * list.length)];
const several = (least, most, make) => Array.from({ length: least + random() * (most - least + 1) }, make);
const madeUp = () => several(2, 4, () => pick(SYLLABLES)).join('');
const VOCABULARY = [...COMMON, ...Array.from({ length: 20_000 }, madeUp)];
/** The nth word is about n times rarer than the first. */
const word = () => VOCABULARY[Math.floor(VOCABULARY.length ** random()) - 1];
const sentence = () => several(10, 14, word).join(' ').slice(0, 85);

function entry(_, number) {
  const owner = madeUp();
  const product = `${several(1, 2, word).join('-')}${pick(['-mcp', '-mcp-server', ''])}`;
  const namespace = pick(['io.github', 'io.github', 'io.github', 'com', 'ai']);
  const environmentVariables = several(1, 4, () => ({
    name: madeUp().toUpperCase(),
    description: sentence(),
    isRequired: true,
    isSecret: random() < 0.5,
  }));
  const transport = { type: 'stdio' };
  const server = {
    name: `${namespace}.${owner}${number}/${product}`,
    title: random() < 0.3 ? several(2, 3, word).join(' ') : undefined,
    description: `MCP server ${sentence()}`,
    version: '1.2.3',
    repository: { url: `https://example.com/${owner}/${product}`, source: 'github' },
    packages: [
      { registryType: 'npm', identifier: product, version: '1.2.3', transport, environmentVariables },
    ],
    remotes: random() < 0.45 ? [{ type: 'streamable-http', url: `https://${owner}.example/mcp` }] : undefined,
  };
  const time = '2026-01-01T00:00:00Z';
  const official = { status: 'active', publishedAt: time, updatedAt: time, isLatest: true };
  return { server, _meta: { 'io.modelcontextprotocol.registry/official': official } };
}

async function serve() {
  const entries = Array.from({ length: ENTRIES }, entry);
  const http = createServer((request, response) => {
    const start = Number(new URL(request.url, 'http://127.0.0.1').searchParams.get('cursor'));
    const nextCursor = start + PAGE < ENTRIES ? String(start + PAGE) : undefined;
    response.end(JSON.stringify({ servers: entries.slice(start, start + PAGE), metadata: { nextCursor } }));
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  parentPort.postMessage(`http://127.0.0.1:${http.address().port}`);
}

/** Runs `use` with the registry's address. */
export async function withLargeRegistry(use) {
  const worker = new Worker(import.meta.filename);
  try {
    return await use((await once(worker, 'message'))[0]);
  } finally {
    await worker.terminate();
  }
}

if (!isMainThread) await serve();
