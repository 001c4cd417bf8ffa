import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** An OSV record. Without `versions` it covers every version, as most malware records do. */
export function osvRecord(id, name, { ecosystem = 'npm', versions = undefined, ...fields } = {}) {
  const scope = versions ? { versions } : { ranges: [{ type: 'SEMVER', events: [{ introduced: '0' }] }] };
  return {
    schema_version: '1.7.0',
    id,
    modified: '2026-01-01T00:00:00Z',
    summary: `Malicious code in ${name} (${ecosystem})`,
    affected: [{ package: { name, ecosystem }, ...scope }],
    ...fields,
  };
}

const covers = (query) => (affected) =>
  affected.package.name === query.package.name &&
  affected.package.ecosystem === query.package.ecosystem &&
  (!query.version || affected.ranges || affected.versions.includes(query.version));

/**
 * A local `POST /v1/query` and `/v1/querybatch` in OSV's published format, for `TALARIA_OSV_URL`. A range matches any version.
 * `queries` holds each request's body. Set `override` to `(response, query) => …` to misbehave.
 */
export async function startOsvServer(records = [], { pageSize = 1000 } = {}) {
  const server = createServer(async (request, response) => {
    if (request.method === 'POST' && request.url === '/v1/querybatch') {
      const { queries } = await json(request);
      osv.batches.push(queries);
      const results = queries.map((query) => {
        const found = osv.records.filter(({ affected }) => affected.some(covers(query)));
        return found.length > 0 ? { vulns: found.map(({ id, modified }) => ({ id, modified })) } : {};
      });
      return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ results }));
    }
    if (request.method !== 'POST' || request.url !== '/v1/query') return response.writeHead(404).end();
    const query = await json(request).catch(() => null);
    if (!query?.package?.name) return response.writeHead(400).end('{"code":3,"message":"Invalid query."}');
    osv.queries.push(query);
    response.setHeader('content-type', 'application/json');
    if (osv.override) return osv.override(response, query);

    const matches = osv.records.filter(({ affected }) => affected.some(covers(query)));
    const start = Number(query.page_token ?? 0);
    const end = start + pageSize;
    const page = {
      vulns: matches.length > 0 ? matches.slice(start, end) : undefined,
      next_page_token: end < matches.length ? String(end) : undefined,
    };
    response.end(JSON.stringify(page));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const osv = {
    url: `http://127.0.0.1:${server.address().port}`,
    records,
    queries: [],
    batches: [],
    override: undefined,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
  return osv;
}
