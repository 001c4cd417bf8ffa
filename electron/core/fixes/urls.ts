// These work on a URL as the entry has it, so that its `${VARIABLES}` are never written out.

const PARTS = /^(?:(https?:\/\/)([^/?#]*@)?)?([^/?#]*)([^?#]*)(.*)$/is;
const ENDINGS = ['/mcp', '/sse'];
const USUAL_PATHS = [...ENDINGS, '/api/mcp', '/v1/mcp', '/v1/sse', '/'];

function partsOf(written: string): Record<'scheme' | 'user' | 'host' | 'path' | 'query', string> {
  const [, scheme = '', user = '', host = '', path = '', query = ''] = PARTS.exec(written.trim()) ?? [];
  return { scheme, user, host, path, query };
}

/** Where else on the same site an MCP endpoint usually is, the nearest first. */
export function usualEndpoints(written: string): string[] {
  const { scheme, user, host, path, query } = partsOf(written);
  const base = path.replace(/(?:\/(?:mcp|sse))?\/*$/, '');
  const paths = new Set([...ENDINGS.map((ending) => base + ending), ...USUAL_PATHS]);
  paths.delete(path || '/');
  return [...paths].map((other) => scheme + user + host + other + query);
}

/** `written` moved from `from` to `to`. Nothing when a variable holds its site, or the move would drop TLS. */
export function movedUrl(written: string, from: URL, to: URL): string | undefined {
  const { scheme, user, path, query } = partsOf(written);
  if (!scheme || !['https:', from.protocol].includes(to.protocol)) return undefined;
  return `${to.protocol}//${user}${to.host}${to.pathname === from.pathname ? path : to.pathname}${query}`;
}
