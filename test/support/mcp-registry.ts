import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';

const OFFICIAL = 'io.modelcontextprotocol.registry/official';

/** A `server.json` with one npm package, unless `fields` say otherwise. */
export function serverJson(name, fields = {}) {
  const { version = '1.0.0' } = fields;
  const identifier = name.split('/').at(-1).toLowerCase();
  return {
    name,
    description: 'A server for tests',
    version,
    packages: [{ registryType: 'npm', identifier, version, transport: { type: 'stdio' } }],
    ...fields,
  };
}

/** A `server.json` as the API lists it. `meta` may set `status`, `statusMessage`, `updatedAt` and `isLatest`. */
export function listed(server, meta = {}) {
  const time = '2026-01-01T00:00:00Z';
  const official = { status: 'active', publishedAt: time, updatedAt: time, isLatest: true, ...meta };
  return { server, _meta: { [OFFICIAL]: official } };
}

const metaOf = (entry) => entry?._meta?.[OFFICIAL] ?? {};
const isLatest = (entry) => metaOf(entry).isLatest !== false;
const isDeleted = (entry) => metaOf(entry).status === 'deleted';

function list(registry, query) {
  const limit = Number(query.get('limit') ?? 30);
  const since = query.has('updated_since') ? Date.parse(query.get('updated_since')) : null;
  const [, start] = /^after:(\d+)\+$/.exec(query.get('cursor') ?? 'after:0+') ?? [];
  if (!(limit >= 1 && limit <= 100) || Number.isNaN(since) || start === undefined)
    return [400, { error: 'Invalid query' }];
  const withDeleted = since !== null || query.get('include_deleted') === 'true';
  const isWanted = (entry) =>
    (query.get('version') !== 'latest' || isLatest(entry)) &&
    (withDeleted || !isDeleted(entry)) &&
    (since === null || Date.parse(metaOf(entry).updatedAt) > since);

  const { entries, pageSize, endless } = registry;
  const servers = [];
  let at = Number(start);
  for (; at < entries.length && servers.length < Math.min(limit, pageSize); at++)
    if (isWanted(entries[at])) servers.push(entries[at]);
  const beyond = { circle: 0, onward: at + 1 }[endless];
  const next = at < entries.length ? at : beyond;
  const nextCursor = next === undefined ? undefined : `after:${next}+`;
  return [200, { servers, metadata: { count: servers.length, nextCursor } }];
}

function get({ entries }, name, version) {
  const versions = entries.filter((entry) => entry?.server?.name === name && !isDeleted(entry));
  const found = versions.find((entry) =>
    version === 'latest' ? isLatest(entry) : entry.server.version === version,
  );
  return found ? [200, found] : [404, { error: 'Server not found' }];
}

function route(registry, { pathname, searchParams }) {
  if (pathname === '/v0.1/servers') return list(registry, searchParams);
  const [, ...parts] = /^\/v0\.1\/servers\/([^/]+)\/versions\/([^/]+)$/.exec(pathname) ?? [];
  return parts.length > 0 ? get(registry, ...parts.map(decodeURIComponent)) : [404, { error: 'Not found' }];
}

/**
 * A local MCP registry that follows the published API, for `TALARIA_REGISTRY_URL`. Each of `servers` is a
 * `server.json`, or what `listed` makes of one. `requests` holds the URL of each request. The switches:
 *
 * - `pageSize`: the most that a page holds.
 * - `delayMs`: how long each answer takes.
 * - `refuse`: `{ status, retryAfter, times, after }` answers with that status, once `after` requests have been served.
 * - `endless`: `'circle'` leads from the last page to the first, and `'onward'` to ever more empty ones.
 * - `padBytes`: makes each answer that much longer.
 * - `override`: `(response, url) => …` answers in its place, unless it returns `false`.
 */
export async function startMcpRegistry(servers = [], switches = {}) {
  const http = createServer(async (request, response) => {
    const url = new URL(request.url, registry.url);
    registry.requests.push(url);
    const { delayMs, refuse, padBytes, override } = registry;
    if (delayMs) await delay(delayMs, undefined, { ref: false });
    if (override && (await override(response, url)) !== false) return;
    const { status, retryAfter, times = Infinity, after = 0 } = refuse ?? {};
    if (refuse && times > 0 && registry.requests.length > after) {
      refuse.times = times - 1;
      return response.writeHead(status, retryAfter === undefined ? {} : { 'retry-after': retryAfter }).end();
    }
    const [code, body] = request.method === 'GET' ? route(registry, url) : [405, { error: 'Not allowed' }];
    response.writeHead(code, { 'content-type': 'application/json' });
    response.end(JSON.stringify(body) + ' '.repeat(padBytes));
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const registry = {
    url: `http://127.0.0.1:${http.address().port}`,
    entries: servers.map((server) => (typeof server?.name === 'string' ? listed(server) : server)),
    requests: [],
    pageSize: 100,
    delayMs: 0,
    refuse: undefined,
    endless: undefined,
    padBytes: 0,
    override: undefined,
    ...switches,
    /** Adds a version as the latest, or changes the status of one, as of now. */
    publish(server, meta = {}) {
      const isSame = (entry) => entry?.server?.name === server.name;
      registry.entries = registry.entries
        .filter((entry) => !isSame(entry) || entry.server.version !== server.version)
        .map((entry) =>
          isSame(entry) ? listed(entry.server, { ...metaOf(entry), isLatest: false }) : entry,
        );
      registry.entries.push(listed(server, { updatedAt: new Date().toISOString(), ...meta }));
    },
    close: () => new Promise((resolve) => http.close(resolve).closeAllConnections()),
  };
  return registry;
}
