import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Payload } from '#core/base/payload';
import { StandIns } from '#core/sampling/model/stand-ins';
import { startProvider } from '../../support/model-provider';
import { startAnswerer } from '../../support/sampling';

const REQUEST = `{"maxTokens": 50,
  "tools": [{"name": "look", "inputSchema": {"properties": {"id": {"enum": [9007199254740993, 9007199254740992]}}}}],
  "messages": [
    {"role": "user", "content": {"type": "text", "text": "Find \\" 11111111111111111111"}},
    {"role": "assistant", "content": {"type": "tool_use", "id": "a", "name": "look", "input": {"id": -9223372036854775807}}},
    {"role": "user", "content": {"type": "tool_result", "toolUseId": "a", "content": [],
      "structuredContent": {"next": 1234567890123456789}}}]}`;
const INPUT = '{"id":9007199254740993,"fresh":[-18446744073709551615]}';
const ANTHROPIC_REPLY = `{"type":"message","model":"small","stop_reason":"tool_use","usage":{"input_tokens":1,"output_tokens":1},
  "content":[{"type":"tool_use","id":"b","name":"look","input":${INPUT}}]}`;

test.each([
  ['openai', { calls: [{ name: 'look', args: INPUT }] }],
  ['responses', { calls: [{ name: 'look', args: INPUT }] }],
  ['anthropic', { raw: ANTHROPIC_REPLY }],
])('long integers reach a model on the %s API and come back, digit for digit', async (api, reply) => {
  const provider = await startProvider();
  const { answerer, policy } = await startAnswerer({ block: provider.block(api) });
  provider.script(reply);
  const { result, error } = await answerer.answer({
    server: 'lab',
    policy,
    method: 'sampling/createMessage',
    params: Payload.parse(REQUEST),
    agent: null,
    signal: new AbortController().signal,
  });
  expect((result ?? error).text).toContain(`"input":${INPUT}`);
  for (const sent of [
    '"type":"number","enum":[9007199254740993,9007199254740992]',
    ' 11111111111111111111"',
    ':-9223372036854775807}',
    ':1234567890123456789}',
  ])
    expect(provider.texts[0]).toContain(sent);
});

test('any integers outlast parsing, beside any text and other numbers', () => {
  const other = fc.oneof(
    fc.string({ unit: fc.constantFrom('"', '\\', '12345678901234567890') }),
    fc.double(),
  );
  const item = fc.oneof(
    fc.bigInt().map(String),
    other.map((value) => JSON.stringify(value)),
  );
  fc.assert(
    fc.property(fc.array(item), (items) => {
      const [json, standIns] = [`[${items.join()}]`, new StandIns()];
      expect(standIns.reveal(JSON.stringify(JSON.parse(standIns.hide(json))))).toBe(json);
    }),
    { seed: 1, numRuns: 300 },
  );
});
