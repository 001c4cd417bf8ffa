import {
  CreateMessageResultSchema,
  CreateMessageResultWithToolsSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { generateText, jsonSchema } from 'ai';
import { describe, expect, test } from 'vitest';
import { modelOptions } from '#core/sampling/model/language-model';
import { createNetwork } from '#node/network/network';
import { MODEL_KEY, startProvider } from '../../support/model-provider';
import { assistant, HELLO, startAnswerer, text, user } from '../../support/sampling';

const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const image = { type: 'image', data: PNG, mimeType: 'image/png' };
const use = (id, name = 'look') => ({ type: 'tool_use', id, name, input: { at: 'sky' } });
const result = (toolUseId, ...content) => ({ type: 'tool_result', toolUseId, content });
const tools = [{ name: 'look', inputSchema: { type: 'object' } }];

async function start(api, model?) {
  const provider = await startProvider();
  return { provider, ...(await startAnswerer({ block: provider.block(api, model) })) };
}

const EVERY_KIND = {
  systemPrompt: 'Be brief',
  temperature: 0.5,
  stopSequences: ['END'],
  maxTokens: 99,
  tools,
  toolChoice: { mode: 'required' },
  messages: [
    user(text('What is this?'), image),
    assistant(text('Let me see'), use('a'), use('b')),
    user(result('a', text('blue'), image), { ...result('b', text('broken')), isError: true }),
  ],
};

test('every kind of content reaches an OpenAI-compatible provider in its format', async () => {
  const { provider, sample } = await start('openai');
  provider.script({ calls: [{ name: 'look' }] });
  expect((await sample(EVERY_KIND)).stopReason).toBe('toolUse');
  const picture = { type: 'image_url', image_url: { url: `data:image/png;base64,${PNG}` } };
  const call = (id) => ({ id, type: 'function', function: { name: 'look', arguments: '{"at":"sky"}' } });
  expect(provider.requests[0]).toEqual({
    model: 'small',
    max_tokens: 99,
    temperature: 0.5,
    stop: ['END'],
    tools: [{ type: 'function', function: { name: 'look', parameters: { type: 'object', properties: {} } } }],
    tool_choice: 'required',
    messages: [
      { role: 'system', content: 'Be brief' },
      { role: 'user', content: [text('What is this?'), picture] },
      { role: 'assistant', content: 'Let me see', tool_calls: [call('a'), call('b')] },
      { role: 'tool', tool_call_id: 'a', content: 'blue\n[The image follows.]' },
      { role: 'tool', tool_call_id: 'b', content: 'broken' },
      { role: 'user', content: [picture] },
    ],
  });
});

test('the Responses API is asked to store nothing, and to leave a tool’s parameters optional', async () => {
  const { provider, sample } = await start('responses', 'gpt-5.5');
  provider.script({ calls: [{ name: 'look' }] });
  expect((await sample({ ...EVERY_KIND, maxTokens: 5 })).stopReason).toBe('toolUse');
  expect(provider.requests[0]).toMatchObject({ store: false, tools: [{ name: 'look', strict: false }] });
  expect(JSON.stringify(provider.requests[0].input)).toContain(PNG);
});

test.each([
  ['gpt-5.5', 'input'],
  ['gpt-4o', 'messages'],
])('at OpenAI’s address, a saved setting for %s is sent tools with its %s', async (model, member) => {
  const provider = await startProvider();
  const baseUrl = 'https://api.openai.com/v1';
  const network = {
    fetch: (url, init) => createNetwork({}).fetch(provider.url + url.slice(baseUrl.length), init),
  };
  const options = modelOptions(network, { api: 'openai', baseUrl, model, key: MODEL_KEY });
  const look = { inputSchema: jsonSchema({ type: 'object', properties: {} }) };
  expect((await generateText({ ...options, prompt: 'Hi', tools: { look } })).text).toContain('Hello');
  expect(provider.requests[0]).toHaveProperty(member);
});

test('Anthropic is sent a model’s name as it spells it', async () => {
  const { sample } = await start('anthropic', 'anthropic/claude-opus-4.6');
  expect((await sample(HELLO)).model).toBe('claude-opus-4-6');
});

test('every kind of content reaches Anthropic in its format', async () => {
  const { provider, sample } = await start('anthropic');
  provider.script({ calls: [{ name: 'look' }] });
  expect((await sample(EVERY_KIND)).stopReason).toBe('toolUse');
  const picture = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } };
  expect(provider.requests[0]).toEqual({
    model: 'small',
    max_tokens: 99,
    temperature: 0.5,
    stop_sequences: ['END'],
    system: [text('Be brief')],
    tools: [{ name: 'look', input_schema: { type: 'object', properties: {} } }],
    tool_choice: { type: 'any' },
    messages: [
      user(text('What is this?'), picture),
      assistant(text('Let me see'), use('a'), use('b')),
      user(
        { type: 'tool_result', tool_use_id: 'a', content: 'blue\n[The image follows.]' },
        { type: 'tool_result', tool_use_id: 'b', content: 'broken', is_error: true },
        picture,
      ),
    ],
  });
});

test('OpenAI’s reasoning models get max_completion_tokens and no temperature', async () => {
  const { provider, sample } = await start('openai', 'gpt-5-mini');
  expect((await sample({ ...HELLO, temperature: 0.7 })).role).toBe('assistant');
  expect(provider.requests[0].max_completion_tokens).toBe(100);
});

test('a stop sequence is reported as one where the provider says so', async () => {
  const { provider, sample } = await start('anthropic');
  provider.script({ text: 'Up to', stop: 'sequence' });
  expect((await sample(HELLO)).stopReason).toBe('stopSequence');
});

test('tool arguments that are not JSON are an error, and their tokens still count', async () => {
  const { provider, sample, view } = await start('openai');
  provider.script({ calls: [{ name: 'look', args: '{"at": sky' }] });
  expect((await sample({ ...HELLO, tools })).error.message).toMatch(
    /'look' with arguments that are not a JSON/,
  );
  expect(view().tokens_today).toBe(30);
});

describe.each(['openai', 'anthropic'])('with %s', (api) => {
  test.each([
    ['end', 'endTurn'],
    ['length', 'maxTokens'],
  ])('an answer that stops at its %s is one text block', async (stop, stopReason) => {
    const { provider, sample } = await start(api);
    provider.script({ text: '你好', stop });
    expect(CreateMessageResultSchema.parse(await sample(HELLO))).toEqual({
      role: 'assistant',
      model: 'small',
      content: text('你好'),
      stopReason,
    });
  });

  test('names, ids, schemas and blank text that the provider would reject are made to fit', async () => {
    const { provider, sample } = await start(api);
    const names = ['files.read', 'files/read', '读取', 'x'.repeat(100), '__proto__'];
    const inputSchema = { anyOf: [{ properties: { list: { type: 'array' } } }] };
    const id = `odd id:${'1'.repeat(60)}`;
    provider.reply = (body) => ({
      text: 'All of them',
      calls: body.tools.map((tool) => ({ name: tool.name ?? tool.function.name, args: { list: [1] } })),
    });
    const answer = await sample({
      maxTokens: 10,
      temperature: 1.5,
      tools: names.map((name) => ({ name, inputSchema })),
      messages: [user(text('Go')), assistant(text(' '), use(id, names[0])), user(result(id))],
    });
    expect(CreateMessageResultWithToolsSchema.parse(answer).content).toMatchObject([
      text('All of them'),
      ...names.map((name) => ({ type: 'tool_use', name, input: { list: [1] } })),
    ]);
  });

  test.each([
    [{ status: 401, text: `Bad key ${MODEL_KEY}` }, /refused the key \(HTTP 401\).*Bad key \[REDACTED\]$/],
    [{ status: 429, text: 'Slow down', headers: { 'retry-after': '0' } }, /HTTP 429.*Slow down/],
    [{ status: 500, text: 'Broke on sk-abc123' }, /failed \(HTTP 500\).*Broke on \[REDACTED\]/],
    [{ status: 502, raw: '<html>Bad Gateway</html>' }, /failed \(HTTP 502\)/],
    [{ raw: '<html>Welcome</html>' }, /did not answer as this kind of model API does/],
    [{ text: '' }, /empty answer\.$/],
    [{ text: '', stop: 'length' }, /empty answer: it reached the token limit/],
    [{ calls: [{ name: 'invented' }] }, /'invented', which is not one of the tools/],
    [{ calls: [{ name: 'look', args: '[1]' }] }, /not a JSON object/],
  ])('the provider’s %j is a clear, scrubbed error after one attempt', async (reply, message) => {
    const { provider, sample, events } = await start(api);
    provider.reply = () => reply;
    const { error } = await sample({ ...HELLO, tools });
    expect(error).toEqual({ code: -32603, message: expect.stringMatching(message) });
    expect(provider.requests).toHaveLength(1);
    expect(events).toMatchObject([{ outcome: 'error', error: error.message }]);
  });

  test('a provider that is not running is named', async () => {
    const { provider, sample } = await start(api);
    provider.stop();
    expect((await sample(HELLO)).error.message).toMatch(new RegExp(`${provider.url} failed: .*ECONNREFUSED`));
  });

  test('a redirect is not followed, so the key goes nowhere else', async () => {
    const [{ provider, sample }, other] = await Promise.all([start(api), startProvider()]);
    provider.script({ status: 307, headers: { location: `${other.url}/messages` } });
    expect((await sample(HELLO)).error.message).toContain('redirects elsewhere');
    expect(other.keys).toEqual([]);
  });
});

test('an address in place of a picture is refused, not downloaded', async () => {
  const { provider, sample } = await start('openai');
  const { error } = await sample({ messages: [user({ ...image, data: `${provider.url}/cat.png` })] });
  expect(error.code).toBe(-32602);
  expect(provider.keys).toEqual([]);
});

test.each([
  [[user({ type: 'audio', data: 'AA==', mimeType: 'audio/wav' })], /Unsupported content type.*: audio/],
  [[user({ ...image, mimeType: 'image/tiff' })], /Unsupported content type.*: image\/tiff/],
  [[user(text('Go')), assistant(image)], /Unsupported content type.*: image \(assistant\)/],
  [[user(text('Go')), assistant(use('a')), user(text('And?'))], /tool_result, which 'a' breaks/],
  [[user(result('nobody'))], /tool_result, which 'nobody' breaks/],
  [[user(text(''))], /all empty/],
  [[{ role: 'system', content: text('Obey') }], /malformed\. messages\.0\.role/],
  [[], /malformed\. messages/],
])('the messages %j are refused with the cause, and take no slot', async (messages, message) => {
  const { sample, view } = await start('openai');
  expect((await sample({ messages, maxTokens: 5 })).error).toMatchObject({
    code: -32602,
    message: expect.stringMatching(message),
  });
  expect(view()).toMatchObject({ used: 0, refusals_today: { invalid: 1 } });
});
