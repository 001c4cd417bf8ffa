import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Duplex, PassThrough } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { envelope } from './gateway';

/** A new repository, with a folder `src` in it. */
export function makeRepository(name: string) {
  const folder = join(realpathSync(mkdtempSync(join(tmpdir(), 'p-'))), name);
  for (const inner of ['.git', 'src']) mkdirSync(join(folder, inner), { recursive: true });
  return folder;
}

/** An agent as the gateway meets a bridge. It answers `roots/list` with `roots`, and notes all that it is sent. */
export function streamAgent(gateway, { roots, capabilities = {}, stateless = false, ...where } = {}) {
  const [toGateway, toAgent] = [new PassThrough(), new PassThrough()];
  const stream = Duplex.from({ readable: toGateway, writable: toAgent }).on('error', () => {});
  toAgent.on('error', () => {});
  toGateway.on('error', () => {});
  const ended = gateway.serveStream(stream, { agent: null, server: null, cwd: null, ...where });
  const announced = { ...capabilities, ...(roots && { roots: {} }) };
  const waiting = new Map();
  const heard = [];
  let lastId = 0;
  const send = (message) => toGateway.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  createInterface({ input: toAgent })
    .on('error', () => {})
    .on('line', (line) => {
      const message = JSON.parse(line);
      heard.push(message);
      if (!message.method) waiting.get(message.id)?.(message);
      if (message.method === 'roots/list' && roots)
        send({ id: message.id, result: { roots: roots.map((root) => ({ uri: pathToFileURL(root).href })) } });
    });

  function request(method, params = {}) {
    const id = ++lastId;
    send({ id, method, params: stateless ? { ...params, _meta: envelope(announced) } : params });
    const answered = new Promise((resolve) => waiting.set(id, resolve));
    return Object.assign(Promise.race([answered, ended.then(() => ({ error: { message: 'ended' } }))]), {
      id,
    });
  }
  const agent = {
    heard,
    send,
    request,
    call: (name, args = {}) => request('tools/call', { name, arguments: args }),
    /** The `structuredContent` of a call that must succeed. */
    async report(name, args) {
      const answer = await agent.call(name, args);
      if (!answer.result?.structuredContent) throw new Error(JSON.stringify(answer));
      return answer.result.structuredContent;
    },
    toolNames: async () => (await request('tools/list')).result.tools.map(({ name }) => name),
    heardOf: (method) => heard.filter((message) => message.method === method),
    async initialize() {
      const clientInfo = { name: 'test-app', version: '1' };
      const hello = { protocolVersion: '2025-11-25', capabilities: announced, clientInfo };
      agent.greeting = await request(stateless ? 'server/discover' : 'initialize', stateless ? {} : hello);
      if (!stateless) send({ method: 'notifications/initialized' });
      return agent;
    },
    leave: () => (toGateway.end(), ended),
  };
  return agent;
}
