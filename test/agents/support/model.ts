import { EventEmitter, on, once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { APIS } from './model-apis';

/** Serves `answer` on loopback until the test ends, and gives its address. */
export async function listen(answer) {
  const server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Each agent puts the server's name before the tool's in its own way. */
const toolsOfServer = (tools, server) =>
  tools.flatMap((tool) => {
    const prefixed = new RegExp(`^(?:mcp_+)?${server}_+(.+)`);
    const [, ownName] = prefixed.exec([tool.namespace, tool.name].filter(Boolean).join('_')) ?? [];
    return ownName ? { ownName, tool } : [];
  });

/** A model that holds one conversation, in whichever API it is addressed, and does what a script says. */
export async function startModel() {
  const requests = new EventEmitter();
  const turns = on(requests, 'turn');
  const nextTurn = async () => (await turns.next()).value[0];

  const url = await listen(async (request, response) => {
    const api = APIS.find(({ path }) => path.test(request.url.split('?')[0]));
    if (!api) return response.writeHead(404).end();
    const body = await json(request);
    const reply = (said) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(api.stream(body.model, said));
    const tools = api.toolsOf(body);
    // Agents also ask for titles and the like, and offer no tools then.
    if (tools.length === 0) reply({ text: 'A test' });
    else requests.emit('turn', { body, tools, results: api.resultsOf(body), reply });
  });

  /** Plays `script` once the agent asks, ends the conversation, and answers what the script did. */
  async function play(script) {
    let turn = await nextTurn();
    const outcome = await script({
      /** Whether these words are anywhere in what the model is shown now. */
      isShown: (words) => JSON.stringify(turn.body).includes(words),
      /** A server's tools as the model is shown them now. */
      tools: (server) => toolsOfServer(turn.tools, server).map(({ tool }) => tool),
      /** Has the agent call a tool, and answers the text that the model is then shown. */
      async call(server, name, args = {}) {
        const { tool } = toolsOfServer(turn.tools, server).find(({ ownName }) => ownName === name) ?? {};
        if (!tool)
          throw new Error(`${server} offers no ${name} among ${turn.tools.map((each) => each.name)}`);
        const made = turn.results.length;
        turn.reply({ call: { id: `call_${made}`, tool, args } });
        turn = await nextTurn();
        return turn.results[made];
      },
    });
    turn.reply({ text: 'Done.' });
    return outcome;
  }

  return { url, play };
}
