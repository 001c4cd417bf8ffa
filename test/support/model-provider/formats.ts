// One reply, `{ text, calls, stop, usage }`, in each API's own words: whole, and as the events of a stream.

const pieces = (text) => text.match(/[^]{1,7}/g) ?? [];

const OPENAI_STOPS = { end: 'stop', sequence: 'stop', length: 'length', tools: 'tool_calls' };
const ANTHROPIC_STOPS = {
  end: 'end_turn',
  sequence: 'stop_sequence',
  length: 'max_tokens',
  tools: 'tool_use',
};

const openAiUsage = (usage) =>
  usage && { prompt_tokens: usage[0], completion_tokens: usage[1], total_tokens: usage[0] + usage[1] };

export const openai = {
  error: (message) => ({ error: { message, type: 'invalid_request_error', param: null, code: null } }),

  whole(model, { text, calls, stop, usage }) {
    const tool_calls = calls.map(({ id, name, json }) => ({
      id,
      type: 'function',
      function: { name, arguments: json },
    }));
    const message = { role: 'assistant', content: text || null, ...(calls.length > 0 && { tool_calls }) };
    const choices = [{ index: 0, message, finish_reason: OPENAI_STOPS[stop] }];
    return {
      id: 'chatcmpl-1',
      object: 'chat.completion',
      created: 1,
      model,
      choices,
      usage: openAiUsage(usage),
    };
  },

  events(model, { text, calls, stop, usage }) {
    const base = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model };
    const chunk = (delta, finish_reason = null) => ({
      ...base,
      choices: [{ index: 0, delta, finish_reason }],
    });
    const body = [
      chunk({ role: 'assistant', content: '' }),
      ...pieces(text).map((content) => chunk({ content })),
      ...calls.flatMap(({ id, name, json }, index) => [
        chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
        ...pieces(json).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
      ]),
    ];
    const end = [chunk({}, OPENAI_STOPS[stop]), { ...base, choices: [], usage: openAiUsage(usage) }];
    const write = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
    return [write(body), `${write(end)}data: [DONE]\n\n`];
  },
};

export const responses = {
  error: openai.error,

  whole: (model, { text, calls, stop, usage }) => ({
    id: 'resp_1',
    created_at: 1,
    model,
    output: [
      ...(text
        ? [
            {
              type: 'message',
              id: 'msg_1',
              role: 'assistant',
              content: [{ type: 'output_text', text, annotations: [] }],
            },
          ]
        : []),
      ...calls.map(({ id, name, json }) => ({
        type: 'function_call',
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: json,
        status: 'completed',
      })),
    ],
    incomplete_details: stop === 'length' ? { reason: 'max_output_tokens' } : null,
    usage: usage ? { input_tokens: usage[0], output_tokens: usage[1] } : undefined,
  }),

  events(model, reply) {
    const response = responses.whole(model, reply);
    const body = response.output.flatMap((item, output_index) => {
      const isText = item.type === 'message';
      const type = isText ? 'response.output_text.delta' : 'response.function_call_arguments.delta';
      return [
        {
          type: 'response.output_item.added',
          output_index,
          item: { ...item, ...(isText ? { content: [] } : { arguments: '' }) },
        },
        ...pieces(isText ? reply.text : item.arguments).map((delta) => ({
          type,
          item_id: item.id,
          output_index,
          delta,
        })),
        { type: 'response.output_item.done', output_index, item },
      ];
    });
    const write = (events) =>
      events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
    const end = { type: reply.stop === 'length' ? 'response.incomplete' : 'response.completed', response };
    return [
      write([{ type: 'response.created', response: { ...response, output: [] } }, ...body]),
      write([end]),
    ];
  },
};

export const anthropic = {
  error: (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),

  whole: (model, { text, calls, stop, usage }) => ({
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    model,
    content: [
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map(({ id, name, json }) => ({ type: 'tool_use', id, name, input: JSON.parse(json) })),
    ],
    stop_reason: ANTHROPIC_STOPS[stop],
    stop_sequence: null,
    usage: { input_tokens: usage[0], output_tokens: usage[1] },
  }),

  events(model, { text, calls, stop, usage }) {
    const blocks = [
      ...(text
        ? [[{ type: 'text', text: '' }, pieces(text).map((text) => ({ type: 'text_delta', text }))]]
        : []),
      ...calls.map(({ id, name, json }) => [
        { type: 'tool_use', id, name, input: {} },
        pieces(json).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      ]),
    ];
    const message = anthropic.whole(model, { text: '', calls: [], usage: [usage[0], 1] });
    const body = [
      { type: 'message_start', message: { ...message, stop_reason: null } },
      ...blocks.flatMap(([content_block, deltas], index) => [
        { type: 'content_block_start', index, content_block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
    ];
    const delta = { stop_reason: ANTHROPIC_STOPS[stop], stop_sequence: null };
    const end = [
      { type: 'message_delta', delta, usage: { output_tokens: usage[1] } },
      { type: 'message_stop' },
    ];
    const write = (events) =>
      events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
    return [write(body), write(end)];
  },
};
