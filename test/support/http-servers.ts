import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { onTestFinished } from 'vitest';
import { createServer } from '../fixtures/stateless-server/create.mjs';

/** Serves `handle` on loopback until the test ends, and records each request with its body. */
export async function serve(handle, { tls } = {}) {
  const requests = [];
  const sockets = new Set();
  const server = tls ? createHttpsServer(tls) : createHttpServer();
  server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  server.on('request', async (request, response) => {
    const body = await text(request).catch(() => '');
    const message = body ? JSON.parse(body) : undefined;
    const seen = { verb: request.method, path: request.url, headers: request.headers, body, message };
    requests.push(seen);
    await handle(seen, response, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const dropSockets = () => sockets.forEach((socket) => socket.destroy());
  const stop = async () => {
    const closed = new Promise((resolve) => server.close(resolve));
    dropSockets();
    await closed;
  };
  onTestFinished(stop);
  const host = `127.0.0.1:${server.address().port}`;
  const posted = (method) => requests.filter(({ message }) => message?.method === method);
  return {
    url: `${tls ? 'https' : 'http'}://${host}/mcp`,
    host,
    server,
    sockets,
    requests,
    posted,
    dropSockets,
    stop,
  };
}

/** The stateless fixture server (see its tools in test/fixtures/stateless-server/) over HTTP. */
export function startStatelessOverHttp({ legacy = 'reject' } = {}) {
  const state = { cancelled: 0, hanging: 0, extraTools: [] };
  const handler = createMcpHandler(() => createServer(state, handler.notify), { legacy });
  onTestFinished(() => handler.close());
  const handle = toNodeHandler(handler);
  return serve(({ message }, response, request) => handle(request, response, message));
}

export const answerJson = (response, id, outcome, status = 200) =>
  response
    .writeHead(status, { 'content-type': 'application/json' })
    .end(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));

export function openStream(response) {
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  return response;
}

export const event = (message, id) =>
  `${id ? `id: ${id}\n` : ''}data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`;

export const LEGACY_GREETING = {
  protocolVersion: '2025-06-18',
  capabilities: { tools: {}, resources: { subscribe: true } },
  serverInfo: { name: 'scripted', version: '1' },
};

/** A legacy server with sessions. `script` sees each request first, and returns something if it dealt with it. */
export async function startScripted(script = () => undefined, options = {}) {
  const sessions = new Set();
  const server = await serve(async (seen, response) => {
    if (await script(seen, response)) return;
    const { verb, headers, message } = seen;
    const session = headers['mcp-session-id'];
    if (message?.method === 'initialize') {
      const id = randomUUID();
      sessions.add(id);
      answerJson(response.setHeader('mcp-session-id', id), message.id, { result: LEGACY_GREETING });
    } else if (!sessions.has(session)) response.writeHead(session ? 404 : 400).end();
    else if (verb === 'DELETE') response.writeHead(204).end();
    else if (verb === 'GET') response.writeHead(405).end();
    else if (message.method && 'id' in message) answerJson(response, message.id, { result: {} });
    else response.writeHead(202).end();
  }, options);
  return { ...server, sessions };
}

/** A server of the older HTTP+SSE kind. `answer` gives the text of the result for a request. */
export async function startScriptedSse({ answer = () => '{}', endpoint = '/messages?session=1' } = {}) {
  let stream;
  const server = await serve((seen, response) => {
    if (seen.verb === 'GET')
      return (stream = openStream(response)).write(`event: endpoint\ndata: ${endpoint}\n\n`);
    if (seen.path !== endpoint) return response.writeHead(405).end();
    response.writeHead(202).end();
    const { id, method } = seen.message;
    if (id === undefined) return;
    const result = method === 'initialize' ? JSON.stringify(LEGACY_GREETING) : answer(seen);
    if (result) stream.write(`event: message\ndata: {"jsonrpc":"2.0","id":${id},"result":${result}}\n\n`);
  });
  return { ...server, endStream: () => stream.end() };
}
