// What each API's reference says that it rejects. A check throws the message of the 400.

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];

function demand(condition, message) {
  if (!condition) throw new Error(message);
}

function checkSchema(schema, isTop = true) {
  if (isTop) {
    demand(schema?.type === 'object' && schema.properties, 'a schema must be an object with properties');
    demand(!schema.anyOf && !schema.oneOf && !schema.allOf, 'no anyOf, oneOf or allOf at the top level');
  }
  for (const type of [schema.type ?? []].flat())
    demand(TYPES.includes(type), `'${type}' is not a valid type`);
  demand(schema.type !== 'array' || schema.items, 'array schema missing items');
  for (const part of Object.values(schema.properties ?? {})) checkSchema(part, false);
}

function checkTools(tools) {
  for (const { name, schema } of tools) {
    demand(/^[a-zA-Z0-9_-]{1,64}$/.test(name), `tool name '${name}' does not match the pattern`);
    checkSchema(schema);
  }
  demand(new Set(tools.map(({ name }) => name)).size === tools.length, 'tool names must be unique');
}

export function checkOpenAi(body) {
  if (/^(o\d|gpt-5)/.test(body.model)) {
    demand(!('max_tokens' in body), "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.");
    demand((body.temperature ?? 1) === 1, "Unsupported value: 'temperature'");
  }
  if (body.tools && /^gpt-(5\.[4-9]|[6-9])/.test(body.model))
    demand(
      body.reasoning_effort === 'none',
      'Function tools with reasoning are not supported here. Use /v1/responses.',
    );
  demand(body.tools?.length !== 0, "'tools' is an empty array");
  demand((body.tools?.length ?? 0) <= 128, "'tools': array too long, the maximum length is 128");
  demand(body.tools || !body.tool_choice, "'tool_choice' is only allowed when 'tools' are specified");
  demand(body.stream || !body.stream_options, "'stream_options' is only allowed when 'stream' is enabled");
  checkTools((body.tools ?? []).map(({ function: { name, parameters } }) => ({ name, schema: parameters })));
  demand(body.messages.length > 0, "'messages' is an empty array");
  let open = new Set();
  for (const { role, content, tool_calls = [], tool_call_id } of body.messages) {
    if (role === 'tool') {
      demand(open.delete(tool_call_id), "a 'tool' message must answer a preceding 'tool_calls'");
      demand(typeof content === 'string', "a 'tool' message holds only text");
      continue;
    }
    demand(open.size === 0, "'tool_calls' must be followed by a 'tool' message for each id");
    open = new Set(tool_calls.map(({ id }) => id));
    for (const { id, function: call } of tool_calls) {
      demand(id.length <= 40, 'tool call id too long');
      demand(/^[a-zA-Z0-9_-]+$/.test(call.name), 'function name does not match the pattern');
    }
    for (const { type, image_url } of Array.isArray(content) ? content : []) {
      demand(type === 'text' || (type === 'image_url' && role === 'user'), `invalid content type ${type}`);
      demand(!image_url || IMAGE_TYPES.includes(/^data:(.*?);base64,/.exec(image_url.url)?.[1]), 'bad image');
    }
  }
  demand(open.size === 0, "'tool_calls' must be followed by a 'tool' message for each id");
}

export function checkResponses(body) {
  for (const name of ['messages', 'max_tokens', 'stop'])
    demand(!(name in body), `Unknown parameter: '${name}'`);
  if (/^(o\d|gpt-[5-9])/.test(body.model))
    demand(!('temperature' in body), "Unsupported parameter: 'temperature'");
  demand((body.max_output_tokens ?? 16) >= 16, "'max_output_tokens' is below the minimum of 16");
  checkTools((body.tools ?? []).map(({ name, parameters }) => ({ name, schema: parameters })));
  const open = new Set();
  for (const { type, call_id } of body.input) {
    demand(
      type !== 'item_reference' || body.store !== false,
      'Items are not persisted when `store` is false',
    );
    if (type === 'function_call') open.add(call_id);
    if (type === 'function_call_output') demand(open.delete(call_id), `No tool call found for ${call_id}`);
  }
  demand(open.size === 0, 'No tool output found for a function call');
}

export function checkAnthropic(body) {
  demand(!/^anthropic\/|\./.test(body.model), `model: ${body.model} was not found`);
  demand(Number.isInteger(body.max_tokens) && body.max_tokens > 0, 'max_tokens: Field required');
  demand(!('max_completion_tokens' in body), 'max_completion_tokens: Extra inputs are not permitted');
  demand((body.temperature ?? 0) <= 1, 'temperature: range: 0..1');
  checkTools((body.tools ?? []).map(({ name, input_schema }) => ({ name, schema: input_schema })));
  demand(body.messages.length > 0, 'messages: at least one message is required');
  let open = [];
  for (const { role, content } of body.messages) {
    demand(role === 'user' || role === 'assistant', `Unexpected role "${role}"`);
    demand(content.length > 0, 'all messages must have non-empty content');
    const leading = content.slice(0, open.length).map(({ tool_use_id }) => tool_use_id);
    demand(
      open.every((id) => leading.includes(id)),
      'tool_use without tool_result immediately after',
    );
    for (const { type, text, id, input, source, tool_use_id } of content) {
      if (type === 'text') demand(text.trim(), 'text content blocks must contain non-whitespace text');
      if (type === 'image') demand(role === 'user' && IMAGE_TYPES.includes(source.media_type), 'bad image');
      if (type === 'tool_result') demand(open.includes(tool_use_id), 'unexpected tool_use_id');
      if (type === 'tool_use') demand(/^[\w-]+$/.test(id) && typeof input === 'object', 'bad tool_use');
    }
    open = content.filter(({ type }) => type === 'tool_use').map(({ id }) => id);
  }
  demand(open.length === 0, 'tool_use without tool_result immediately after');
}
