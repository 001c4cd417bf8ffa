// The least that an agent can be. An SDK's client costs more per call than the gateways that it would measure.
import { EventEmitter, once } from 'node:events';
import { createParser } from 'eventsource-parser';
import { Pool } from 'undici';

const VERSION = '2025-06-18';
const GIVE_UP_MS = 20_000;

const HANDSHAKE = { protocolVersion: VERSION, clientInfo: { name: 'bench', version: '1' } };

/** Matches answers to requests, over any transport. */
export class Requests {
  #pending = new Map();
  #lastId = 0;

  constructor(send, { patienceMs = GIVE_UP_MS, roots } = {}) {
    Object.assign(this, { send, patienceMs, roots });
  }

  received(text) {
    const { id, method, result, error } = JSON.parse(text);
    if (method === 'roots/list')
      this.send(JSON.stringify({ jsonrpc: '2.0', id, result: { roots: this.roots } }));
    if (method) return;
    const failure = error?.message ?? (result.isError && result.content[0].text);
    this.#settle(id, failure ? new Error(failure) : undefined, result);
  }

  ask(method, params) {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => this.#settle(id, new Error(`No answer in ${this.patienceMs} ms`)),
        this.patienceMs,
      );
      this.#pending.set(id, { resolve, reject, timer });
      this.send(JSON.stringify({ jsonrpc: '2.0', id, method, params }))?.catch((error) =>
        this.#settle(id, error),
      );
    });
  }

  async greet() {
    await this.ask('initialize', { ...HANDSHAKE, capabilities: this.roots ? { roots: {} } : {} });
    await this.send('{"jsonrpc":"2.0","method":"notifications/initialized"}');
  }

  async listTools(cursor) {
    const { tools, nextCursor } = await this.ask('tools/list', { cursor });
    return nextCursor ? [...tools, ...(await this.listTools(nextCursor))] : tools;
  }

  async call(name, values) {
    return (await this.ask('tools/call', { name, arguments: values })).content[0].text;
  }

  #settle(id, error, result) {
    const pending = this.#pending.get(id);
    if (!pending) return;
    this.#pending.delete(id);
    clearTimeout(pending.timer);
    if (error) pending.reject(error);
    else pending.resolve(result);
  }
}

function readEvents(body, onEvent) {
  const parser = createParser({ onEvent });
  const decoder = new TextDecoder();
  // A stream that breaks shows as a request without an answer.
  body.on('data', (chunk) => parser.feed(decoder.decode(chunk, { stream: true }))).on('error', () => {});
}

/** Attaches over streamable HTTP or, for a gateway that has nothing else, over HTTP+SSE. */
export async function attach({ url, token, overSse = false }) {
  const pool = new Pool(new URL(url).origin);
  const headers = {
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
    ...(token && { authorization: `Bearer ${token}` }),
  };
  let path = new URL(url).pathname;
  const stream = new EventEmitter();
  const onEvent = ({ event, data }) =>
    event === 'endpoint' ? stream.emit(event, data) : data && agent.received(data);

  async function exchange(method, body) {
    const response = await pool.request({ method, path, headers, body });
    const { 'content-type': type = '', 'mcp-session-id': session } = response.headers;
    if (session) Object.assign(headers, { 'mcp-session-id': session, 'mcp-protocol-version': VERSION });
    if (type.startsWith('text/event-stream')) return readEvents(response.body, onEvent);
    const text = await response.body.text();
    if (response.statusCode > 202) throw new Error(`HTTP ${response.statusCode}: ${text.slice(0, 200)}`);
    if (response.statusCode === 200) agent.received(text);
  }

  const agent = Object.assign(new Requests((body) => exchange('POST', body)), {
    leave: () => pool.destroy(),
  });
  try {
    if (overSse) [[path]] = await Promise.all([once(stream, 'endpoint'), exchange('GET')]);
    await agent.greet();
    return agent;
  } catch (error) {
    await agent.leave();
    throw error;
  }
}
