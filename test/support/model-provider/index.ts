import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { anthropic, openai, responses } from './formats';
import { checkAnthropic, checkOpenAi, checkResponses } from './rules';

/** Not shaped like any known key, so that only registering it gets it scrubbed. */
export const MODEL_KEY = 'plain-looking-0123456789';

interface Reply {
  text?: string;
  /** `args` may be text, which is then sent as it is. */
  calls?: { name: string; args?: object | string; id?: string }[];
  stop?: 'end' | 'length' | 'sequence' | 'tools';
  /** Input and output tokens. `null` reports none. */
  usage?: [number, number] | null;
  /** An HTTP error, with `text` as its message. */
  status?: number;
  headers?: object;
  /** The whole body, in place of the API's. */
  raw?: string;
  /** The end of the answer waits for this. */
  until?: Promise<unknown>;
}

export const NEVER = new Promise(() => {});

/**
 * A model provider on loopback that speaks OpenAI's chat completions and responses and Anthropic's messages, and rejects what
 * they reject. Set `reply`, or give `script` the replies in order.
 */
export async function startProvider({ key = MODEL_KEY, cleanUp = onTestFinished } = {}) {
  let lastCall = 0;
  const provider = {
    url: '',
    /** The body of each request for an answer. */
    requests: [],
    /** The same, unparsed. */
    texts: [],
    /** The key of each request of any kind. */
    keys: [],
    aborted: 0,
    reply: (() => ({ text: 'Hello from the model' })) as (body) => Reply,
    script(...replies: Reply[]) {
      provider.reply = () => replies.shift() ?? { status: 500, text: 'The script has run out' };
    },
    /** A Hermes `model` block for this provider. */
    block: (api = 'openai', model = 'small') => ({
      default: model,
      provider: api === 'anthropic' ? api : 'custom',
      base_url: provider.url,
      api_key: key,
      ...(api === 'responses' && { provider: 'openai-api', api_mode: 'codex_responses' }),
    }),
  };

  async function answer(request, response) {
    const isAnthropic = 'anthropic-version' in request.headers;
    const [format, check, path] = isAnthropic
      ? [anthropic, checkAnthropic, '/v1/messages']
      : request.url.endsWith('/responses')
        ? [responses, checkResponses, '/v1/responses']
        : [openai, checkOpenAi, '/v1/chat/completions'];
    const send = (status, body, headers = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(body));
    const given = isAnthropic ? request.headers['x-api-key'] : request.headers.authorization?.slice(7);
    provider.keys.push(given);
    if (key && given !== key) return send(401, format.error(`Incorrect API key provided: ${given}`));
    if (request.url.startsWith('/v1/models')) return send(200, { data: [{ id: 'small' }, { id: 'large' }] });
    if (request.url !== path) return send(404, format.error('Not found'));

    provider.texts.push(await readText(request));
    const body = JSON.parse(provider.texts.at(-1));
    provider.requests.push(body);
    try {
      check(body);
    } catch (error) {
      return send(400, format.error(error.message));
    }
    response.on('close', () => response.writableEnded || provider.aborted++);
    const {
      text = '',
      calls = [],
      stop,
      usage = [20, 10],
      status,
      headers,
      raw,
      until,
    } = provider.reply(body);
    if (raw !== undefined) return response.writeHead(status ?? 200).end(raw);
    if (status) return send(status, format.error(text), headers);
    const reply = {
      text,
      usage,
      stop: stop ?? (calls.length > 0 ? 'tools' : 'end'),
      calls: calls.map(({ name, args = {}, id = `call_${++lastCall}` }) => ({
        id,
        name,
        json: typeof args === 'string' ? args : JSON.stringify(args),
      })),
    };
    if (!body.stream) {
      await until;
      return send(200, format.whole(body.model, reply));
    }
    const [most, end] = format.events(body.model, reply);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(most);
    await until;
    response.end(end);
  }

  const server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  provider.url = `http://127.0.0.1:${server.address().port}/v1`;
  const stop = () => void server.close().closeAllConnections();
  cleanUp(stop);
  return Object.assign(provider, { stop });
}
