import { describe, expect, test } from 'vitest';
import { Payload } from '#core/base/payload';
import { checkAnswer } from '#core/questions/check-answer';
import { withFormDefaults } from '#core/questions/form-defaults';
import { RequestNotices } from '../../../electron/main/request-notices';
import { NEVER } from '../../support/model-provider';
import { agentWith, startAnswerer } from '../../support/sampling';

const requestedSchema = { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] };
const FORM = { message: 'Who are you?', requestedSchema };
const LINK = { mode: 'url', message: 'Pay here', url: 'https://example.com/pay', elicitationId: '1' };

test.each([
  [{}, FORM, 'agent'],
  [{ form: {} }, FORM, 'agent'],
  [{ url: {} }, LINK, 'agent'],
  [{}, LINK, 'panel'],
  [{ url: {} }, FORM, 'panel'],
  [undefined, FORM, 'panel'],
])('with an agent that announces %j, %j goes to the %s', async (elicitation, params, who) => {
  const { elicit, desk } = await startAnswerer({ panel: true });
  const agent = agentWith({ elicitation }, () => NEVER);
  void elicit(params, { agent });
  expect({ agent: agent.asked.length, panel: desk.waiting.length }).toEqual({ agent: 0, panel: 0, [who]: 1 });
});

test('with nobody to ask, or when switched off, a question is declined', async () => {
  expect(await (await startAnswerer()).elicit(FORM)).toEqual({ action: 'decline' });
  const { elicit, policy } = await startAnswerer({ panel: true });
  policy.elicitation.enabled = false;
  expect(await elicit(FORM)).toEqual({ action: 'decline' });
});

test('an answer that does not fit is not sent, and the question goes on waiting', async () => {
  const { elicit, desk } = await startAnswerer({ panel: true });
  const answer = elicit(FORM);
  const [{ id }] = desk.waiting;
  expect(desk.answer(id, 'accept', Payload.of({ name: 5 }))).toMatchObject([{ field: 'name' }]);
  expect(desk.answer(id, 'accept', Payload.of({ name: 'Ada' }))).toEqual([]);
  expect(await answer).toEqual({ action: 'accept', content: { name: 'Ada' } });
  expect(() => desk.answer(id, 'decline', Payload.of({}))).toThrow('no longer waiting');
});

test('a default that an answer leaves out keeps its digits', () => {
  const params =
    '{"requestedSchema":{"properties":{"a":{"default":9223372036854775807},"b":{"default":1},"c":5}}}';
  const result = Payload.parse('{"action":"accept","content":{"b":9223372036854775801}}');
  expect(withFormDefaults(Payload.parse(params), { result }).result.source('content')).toBe(
    '{"b":9223372036854775801,"a":9223372036854775807}',
  );
});

test('what was typed is not sent with a refusal', async () => {
  const { elicit, desk } = await startAnswerer({ panel: true });
  const answer = elicit(FORM);
  desk.answer(desk.waiting[0].id, 'decline', Payload.of({ name: 'Ada' }));
  expect(await answer).toEqual({ action: 'decline' });
});

test('a question that nobody answers in time is cancelled, in the panel and at an agent', async () => {
  const { elicit, desk, clock } = await startAnswerer({ panel: true });
  const answers = [elicit(FORM), elicit(FORM, { agent: agentWith({ elicitation: {} }, () => NEVER) })];
  await clock.advance(299_999);
  expect(desk.waiting).toMatchObject([{ server: 'lab', expiresAt: clock.now() + 1 }]);
  await clock.advance(1);
  expect(await Promise.all(answers)).toEqual([{ action: 'cancel' }, { action: 'cancel' }]);
  expect(desk.waiting).toEqual([]);
});

test('a question that its server withdraws leaves the panel', async () => {
  const { elicit, desk } = await startAnswerer({ panel: true });
  const controller = new AbortController();
  void elicit(FORM, { signal: controller.signal });
  expect(desk.waiting).toHaveLength(1);
  controller.abort();
  expect(desk.waiting).toEqual([]);
});

test('a malformed question and a flood of them are refused', async () => {
  const { elicit } = await startAnswerer({ panel: true });
  expect((await elicit({ message: 'No schema' })).error.code).toBe(-32602);
  for (let count = 0; count < 20; count++) void elicit(FORM);
  expect((await elicit(FORM)).error.message).toContain('20 questions');
});

test('a request announces the agent’s capabilities, widened by what Talaria can answer itself', async () => {
  const agent = agentWith({ roots: {}, elicitation: {} });
  const announced = async (options, caller) => {
    const { answerer, policy } = await startAnswerer(options);
    return answerer.capabilities(policy, caller);
  };
  const all = { sampling: { tools: {} }, elicitation: { form: {}, url: {} } };
  const block = { default: 'small', base_url: 'http://model.invalid/v1' };
  const extensions = { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } };
  expect(await announced({}, null)).toEqual({ ...all, extensions });
  expect(await announced({}, agent)).toEqual(agent.capabilities);
  expect(await announced({ panel: true, block }, agent)).toEqual({ roots: {}, ...all });
  expect(await announced({ block, limits: { enabled: false } }, null)).toEqual({
    elicitation: all.elicitation,
    extensions,
  });
});

describe('an answer is checked against the server’s schema', () => {
  const choices = [
    { const: 'a', title: 'A' },
    { const: 'b', title: 'B' },
  ];
  const check = (field, value) => checkAnswer({ properties: { field } }, { field: value })[0]?.message;

  test.each([
    [{ type: 'string', format: 'email' }, 'a@example.com', 'a', /email/],
    [{ type: 'string', format: 'uri' }, 'https://example.com', 'example', /full address/],
    [{ type: 'string', format: 'date' }, '2026-02-28', '2026-02-30', /a date,/],
    [{ type: 'string', format: 'date-time' }, '2026-02-28T09:00:00+08:00', 'noon', /date and time/],
    [{ type: 'string', minLength: 2 }, 'ab', 'a', /least is 2/],
    [{ type: 'string', pattern: '^\\d+$' }, '12', 'x', /not in the form/],
    [{ type: 'integer', maximum: 9 }, 9, 10, /most is 9/],
    [{ type: 'integer' }, 1, 1.5, /whole number/],
    [{ type: 'boolean', default: true }, false, 'no', /kind of value/],
    [{ type: 'string', enum: ['a'], enumNames: ['A'] }, 'a', 'A', /one of the choices/],
    [{ type: 'string', oneOf: choices }, 'b', 'c', /one of the choices/],
    [{ type: 'array', maxItems: 1, items: { anyOf: choices } }, ['a'], ['a', 'b'], /at most 1/],
  ])('%j takes %j and not %j', (field, good, bad, problem) => {
    expect(check(field, good)).toBeUndefined();
    expect(check(field, bad)).toMatch(problem);
  });

  test('missing and unasked fields are named, whatever they are called', () => {
    const schema = JSON.parse('{"properties":{"__proto__":{"type":"string"}},"required":["__proto__"]}');
    expect(checkAnswer(schema, { constructor: 'x' })).toMatchObject([
      { field: '__proto__', message: 'This is required.' },
      { field: 'constructor', message: 'The server did not ask for this.' },
    ]);
  });

  test('a schema that cannot be applied, or would take years to, blocks neither the host nor the user', () => {
    expect(check({ type: 'string', pattern: '(' }, 'x')).toBeUndefined();
    expect(check({ type: 'string', pattern: '^(a+)+$' }, `${'a'.repeat(80)}!`)).toBeUndefined();
  });

  test('slow patterns share one time limit, and every other rule is still checked', () => {
    const slow = { type: 'string', pattern: '^(a+)+$' };
    const names = Array.from({ length: 20 }, (_, index) => `slow${index}`);
    const each = (value) => Object.fromEntries(names.map((name) => [name, value]));
    const stuck = `${'a'.repeat(80)}!`;
    const properties = { ...each(slow), long: { ...slow, maxLength: 5 }, age: { type: 'integer' } };
    const problems = checkAnswer({ properties }, { ...each(stuck), long: stuck, age: 1.5 });
    expect(problems.map(({ field }) => field)).toEqual(['long', 'age']);
  });
});

test('the user is notified of a first use, and once of questions that no window shows', () => {
  const notices = new RequestNotices();
  const titles = (...state) => notices.observe(...state).map(({ title }) => title.message);
  const sampled = (first) => ({ kind: 'sampling', server: 'lab', first });
  expect(titles([], [sampled(true), sampled(false)], true)).toEqual(['lab used a model for the first time']);
  expect(titles([{ server: 'seen' }], [], true)).toEqual([]);
  expect(titles([{ server: 'lab' }], [], false)).toEqual(['lab has a question for you']);
  expect(titles([{ server: 'lab' }, { server: 'lab' }], [], false)).toEqual([]);
});
