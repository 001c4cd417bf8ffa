// The four model APIs, as far as a script needs them. Each reads the tools on offer and the tool results so far from
// a request, and writes one reply, `{ text }` or `{ call: { id, tool, args } }`, as the events of a stream.
import { anthropic, openai } from '../../support/model-provider/formats';

const sse = (events) =>
  events
    .map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
    .join('');

/** A result is text, or a list of parts of which some are text. */
const textOf = (content) =>
  typeof content === 'string' ? content : content.map(({ text, type }) => text ?? `[${type}]`).join('\n');

const streamedBy =
  (format) =>
  (model, { text = '', call }) =>
    format
      .events(model, {
        text,
        calls: call ? [{ id: call.id, name: call.tool.name, json: JSON.stringify(call.args) }] : [],
        stop: call ? 'tools' : 'end',
        usage: [20, 10],
      })
      .join('');

const messages = {
  path: /\/messages$/,
  toolsOf: ({ tools = [] }) => tools,
  resultsOf: (body) =>
    body.messages
      .flatMap(({ content }) => content)
      .filter(({ type }) => type === 'tool_result')
      .map(({ content }) => textOf(content)),
  stream: streamedBy(anthropic),
};

const chatCompletions = {
  path: /\/chat\/completions$/,
  toolsOf: ({ tools = [] }) => tools.map((tool) => tool.function),
  resultsOf: (body) =>
    body.messages.filter(({ role }) => role === 'tool').map(({ content }) => textOf(content)),
  stream: streamedBy(openai),
};

const responses = {
  path: /\/responses$/,
  toolsOf: ({ tools = [] }) =>
    tools.flatMap((tool) =>
      tool.type === 'namespace' ? tool.tools.map((inner) => ({ ...inner, namespace: tool.name })) : tool,
    ),
  resultsOf: ({ input }) =>
    input.filter(({ type }) => type === 'function_call_output').map(({ output }) => textOf(output)),
  stream(_, { text, call }) {
    const item = call
      ? {
          type: 'function_call',
          call_id: call.id,
          namespace: call.tool.namespace,
          name: call.tool.name,
          arguments: JSON.stringify(call.args),
        }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
    const response = { id: 'resp_1', usage: { input_tokens: 20, output_tokens: 10, total_tokens: 30 } };
    return sse([
      { type: 'response.created', response },
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.completed', response },
    ]);
  },
};

const generateContent = {
  path: /:streamGenerateContent$/,
  toolsOf: ({ tools = [] }) => tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
  resultsOf: ({ contents }) =>
    contents
      .flatMap(({ parts }) => parts)
      .filter(({ functionResponse }) => functionResponse)
      .map(({ functionResponse: { response } }) => response.output ?? response.error),
  stream(_, { text, call }) {
    const part = call ? { functionCall: { name: call.tool.name, args: call.args } } : { text };
    return sse([
      {
        candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP', index: 0 }],
        usageMetadata: { promptTokenCount: 20, candidatesTokenCount: 10, totalTokenCount: 30 },
      },
    ]);
  },
};

export const APIS = [messages, chatCompletions, responses, generateContent];
