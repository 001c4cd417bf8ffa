import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { Gateway } from '#core/gateway/gateway';
import { bindGatewayPort } from '#node/host/gateway-port';
import { createLocalHost } from '#node/host/local-host';

export const STATELESS = '2026-07-28';

export const envelope = (capabilities = {}) => ({
  'io.modelcontextprotocol/protocolVersion': STATELESS,
  'io.modelcontextprotocol/clientCapabilities': capabilities,
});

export const rpc = (id, method, params = {}) => ({ jsonrpc: '2.0', id, method, params });

export const textOf = (answer) => (answer.result ?? answer).content[0].text;

/** Resolves with the response as soon as its headers are in. Unlike `fetch`, it can send any `Host`. */
export function send(url, { method = 'POST', headers = {}, body, signal } = {}) {
  const all = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    ...headers,
  };
  const sent = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
  return new Promise((resolve, reject) =>
    request(url, { method, headers: sent, signal }, resolve)
      .on('error', reject)
      .end(typeof body === 'object' ? JSON.stringify(body) : body),
  );
}

/** Adds each message of an event stream to `messages`, and resolves at its end. */
function collect(response, messages) {
  const lines = createInterface({ input: response }).on('error', () => {});
  lines.on('line', (line) => /^data: [[{]/.test(line) && messages.push(JSON.parse(line.slice(6))));
  return new Promise((resolve) => response.on('close', resolve));
}

/** An agent with no SDK in between, so that a test controls ids and sees every message. */
export class RawAgent {
  /** All that came on any event stream. */
  heard = [];
  nextId = 1;

  constructor(url, token) {
    this.url = url;
    this.headers = { authorization: `Bearer ${token}` };
  }

  post(body, { headers, signal } = {}) {
    return send(this.url, { headers: { ...this.headers, ...headers }, body, signal });
  }

  async exchange(message, options) {
    const response = await this.post(message, options);
    if (response.headers['mcp-session-id'])
      this.headers['mcp-session-id'] = response.headers['mcp-session-id'];
    if (response.headers['content-type'] !== 'text/event-stream')
      return JSON.parse((await text(response)) || 'null');
    await collect(response, this.heard);
    return this.heard.findLast(({ id, method }) => id === message.id && !method);
  }

  request(method, params, options) {
    return this.exchange(rpc(this.nextId++, method, params), options);
  }

  call(name, args = {}, options) {
    return this.request('tools/call', { name, arguments: args }, options);
  }

  stateless(method, params = {}, { capabilities, meta, signal } = {}) {
    const headers = {
      'mcp-protocol-version': STATELESS,
      'mcp-method': method,
      'mcp-name': params.name ?? params.uri,
    };
    return this.request(
      method,
      { ...params, _meta: { ...envelope(capabilities), ...meta } },
      { headers, signal },
    );
  }

  async listen() {
    const stream = await send(this.url, { method: 'GET', headers: this.headers });
    return { stream, closed: collect(stream, this.heard) };
  }

  async toolNames() {
    return (await this.request('tools/list')).result.tools.map(({ name }) => name);
  }

  heardOf(method) {
    return this.heard.filter((message) => message.method === method);
  }

  async firstOf(method) {
    await expect.poll(() => this.heardOf(method)).not.toEqual([]);
    return this.heardOf(method)[0];
  }
}

/** A whole host in this process, with its gateway on a free port. `clock` is for the gateway alone. */
export async function startGateway(servers, { clock, top = {}, settled = true } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'g-'));
  const write = (entries) =>
    writeFileSync(join(home, 'config.yaml'), JSON.stringify({ mcp_servers: entries, ...top }));
  write(servers);
  const env = {
    ...process.env,
    TALARIA_HOME: home,
    HERMES_HOME: home,
    TALARIA_OSV_URL: 'off',
    TALARIA_TOKEN_STORE: 'file',
  };
  const host = await createLocalHost(home, env, { mode: 'serve' }, {});
  const { core } = host;
  const { fleet, calls, agents, scrubber } = core;
  const gateway = clock
    ? new Gateway({
        clock,
        fleet,
        calls,
        agents,
        scrubber,
        version: '0',
        userHome: home,
        allowsHost: () => false,
        followProject: async () => {},
      })
    : core.gateway;
  const port = await bindGatewayPort(0, gateway.serveHttp);
  onTestFinished(async () => {
    gateway.close();
    port.close();
    await host.stop();
  });
  core.start();
  if (settled) await expect.poll(() => core.startUp.isSettled, { timeout: 50_000 }).toBe(true);

  let added = 0;
  const addAgent = (rights = {}) => agents.add({ name: `agent${++added}`, ...rights });
  const urlOf = (server) => (server ? `${port.view.url}/${encodeURIComponent(server)}` : port.view.url);
  const visit = async ({ server, token, rights } = {}) =>
    new RawAgent(urlOf(server), token ?? (await addAgent(rights)));

  async function initialize({ capabilities = {}, protocolVersion = '2025-11-25', ...where } = {}) {
    const agent = await visit(where);
    const clientInfo = { name: 'test', version: '1' };
    agent.greeting = (
      await agent.request('initialize', { protocolVersion, capabilities, clientInfo })
    ).result;
    return agent;
  }

  /** A real socket whose far end the gateway serves as a stream. */
  async function openStream(options = {}) {
    const listener = createServer().listen(0, '127.0.0.1');
    await once(listener, 'listening');
    const socket = connect(listener.address().port, '127.0.0.1').on('error', () => {});
    const [served] = await once(listener, 'connection');
    listener.close();
    onTestFinished(() => socket.destroy());
    const ended = gateway.serveStream(served, { agent: null, server: null, cwd: null, ...options });
    return { socket, served, ended };
  }

  /** What the fixture server of that name has received. */
  const stats = async (server) => {
    const { json } = await host
      .client()
      .call('tools.call', { name: `mcp_${server}_stats`, argumentsJson: '{}' });
    return JSON.parse(json).structuredContent;
  };
  const running = (server) =>
    fleet.get(server).instances.reduce((sum, { queue }) => sum + queue.running.size, 0);

  return { core, home, write, urlOf, addAgent, visit, initialize, openStream, stats, running };
}
