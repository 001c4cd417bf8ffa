import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { RateWindow } from '#core/sampling/rate-window';
import { FakeClock } from '../../support/fake-clock';
import { NEVER, startProvider } from '../../support/model-provider';
import { agentWith, assistant, HELLO, startAnswerer, text, user } from '../../support/sampling';

async function start(limits = {}, options = {}) {
  const provider = await startProvider();
  return { provider, ...(await startAnswerer({ block: provider.block(), limits, ...options })) };
}

const times = (count, run) => Promise.all(Array.from({ length: count }, (_, index) => run(index)));
const TOOLS = [{ name: 'look', inputSchema: { type: 'object' } }];

/** A server's tool loop. Answers how many rounds it got, and what ended it. */
async function loop(sample, { keep = Infinity, ...options } = {}) {
  let history = [];
  for (let rounds = 0; ; rounds++) {
    const messages = [user(text('Go')), ...history];
    const answer = await sample({ messages, tools: TOOLS, maxTokens: 50 }, options);
    if (answer.stopReason !== 'toolUse')
      return { rounds, end: answer.error?.data.reason ?? answer.stopReason };
    const results = answer.content.map(({ id }) => ({
      type: 'tool_result',
      toolUseId: id,
      content: [text('x')],
    }));
    history = [...history, assistant(...answer.content), user(...results)].slice(-keep);
  }
}

describe('max_rpm', () => {
  test('of 50 concurrent requests under 10, exactly 10 reach the provider', async () => {
    const { provider, sample, view } = await start();
    const refused = (await times(50, () => sample(HELLO))).filter(({ error }) => error);
    expect(provider.requests).toHaveLength(10);
    expect(refused).toHaveLength(40);
    expect(refused[0].error).toMatchObject({
      message: expect.stringContaining('Retry in 60 s'),
      data: { reason: 'rate', retryAfterSeconds: 60 },
    });
    expect(view()).toMatchObject({ used: 10, max_rpm: 10, tokens_today: 300, refusals_today: { rate: 40 } });
  });

  test('slots free one by one as the window slides, and each is announced', async () => {
    const { sample, view, clock, sampler } = await start({ max_rpm: 2 });
    await sample(HELLO);
    await clock.advance(48_000);
    await sample(HELLO);
    expect((await sample(HELLO)).error.data.retryAfterSeconds).toBe(12);
    expect(view().next_slot_at).toBe(clock.now() + 12_000);
    const seen = [];
    sampler.changed.on(() => seen.push(view().used));
    await clock.advance(11_999);
    expect(seen).toEqual([]);
    await clock.advance(60_000);
    expect(seen).toEqual([1, 0]);
  });

  test('a limit lowered below what is in use names the moment that a request will pass', async () => {
    const { sample, clock, policy } = await start();
    for (let count = 0; count < 3; count++) await sample(HELLO).then(() => clock.advance(10_000));
    policy.sampling.max_rpm = 1;
    expect((await sample(HELLO)).error.data.retryAfterSeconds).toBe(50);
    await clock.advance(50_000);
    expect((await sample(HELLO)).role).toBe('assistant');
  });

  test('each server has a window of its own', async () => {
    const { sample } = await start({ max_rpm: 1 });
    await sample(HELLO);
    expect((await sample(HELLO, { server: '__proto__' })).role).toBe('assistant');
  });

  test('the window always counts exactly the requests of the last 60 s', () => {
    const gaps = fc.array(fc.oneof(fc.nat(70_000), fc.constantFrom(0, 30_000, 60_000)));
    const holds = fc.property(gaps, (waits) => {
      const clock = new FakeClock();
      const window = new RateWindow(clock, () => {});
      const taken = [];
      for (const wait of waits) {
        clock.time += wait;
        expect(window.used).toBe(taken.filter((time) => clock.time - time < 60_000).length);
        window.take();
        taken.push(clock.time);
      }
    });
    fc.assert(holds, { seed: 6 });
  });
});

describe('max_tool_rounds', () => {
  const LOOK = { calls: [{ name: 'look' }] };

  test.each([0, 1, 3])('%i stops a server that loops after as many rounds', async (max_tool_rounds) => {
    const { provider, sample } = await start({ max_tool_rounds });
    provider.reply = () => LOOK;
    expect(await loop(sample)).toEqual({ rounds: max_tool_rounds, end: 'tool-rounds' });
  });

  test('a loop that used every round still gets its final answer', async () => {
    const { provider, sample } = await start({ max_tool_rounds: 2 });
    provider.script(LOOK, LOOK, { text: 'Done' });
    expect(await loop(sample)).toEqual({ rounds: 2, end: 'endTurn' });
  });

  test.each([undefined, 'call_0'])('two concurrent loops are counted apart (call id: %s)', async (id) => {
    const { provider, sample } = await start({ max_tool_rounds: 3 });
    provider.reply = () => ({ calls: [{ name: 'look', id }] });
    expect(await times(2, () => loop(sample))).toEqual(Array(2).fill({ rounds: 3, end: 'tool-rounds' }));
  });

  test('dropping earlier rounds from the messages does not reset the count', async () => {
    const { provider, sample } = await start({ max_tool_rounds: 3 });
    provider.reply = () => LOOK;
    expect(await loop(sample, { keep: 2 })).toEqual({ rounds: 3, end: 'tool-rounds' });
  });

  test('a request that can only end in forbidden tool use costs nothing', async () => {
    const { provider, sample } = await start({ max_tool_rounds: 0 });
    const { error } = await sample({ ...HELLO, tools: TOOLS, toolChoice: { mode: 'required' } });
    expect(error.message).toContain('max_tool_rounds is 0');
    expect(provider.requests).toEqual([]);
  });
});

describe('tokens', () => {
  test('maxTokens is capped, and left alone below the cap', async () => {
    const { provider, sample } = await start({ max_tokens_cap: 200 });
    for (const maxTokens of [100, 1e6, undefined]) await sample({ ...HELLO, maxTokens });
    expect(provider.requests.map(({ max_tokens }) => max_tokens)).toEqual([100, 200, 200]);
  });

  test('concurrent requests cannot together pass the daily budget', async () => {
    const { provider, sample } = await start({ max_tokens_per_day: 300 });
    const refused = (await times(10, () => sample(HELLO))).filter(({ error }) => error);
    expect(provider.requests.reduce((sum, { max_tokens }) => sum + max_tokens, 0)).toBeLessThan(300);
    expect(refused.map(({ error }) => error.data.reason)).toEqual(Array(7).fill('daily-tokens'));
  });

  test('the daily budget survives a restart and renews at midnight', async () => {
    const limits = { max_tokens_per_day: 1000 };
    const { provider, sample, sampler, home, clock } = await start(limits);
    provider.reply = () => ({ text: 'Long', usage: [900, 100] });
    await sample(HELLO);
    await sampler.stop();

    const again = await startAnswerer({ block: provider.block(), limits, home, clock });
    const { error } = await again.sample(HELLO);
    expect(error.message).toContain('1000 of 1000');
    await clock.advance(error.data.retryAfterSeconds * 1000);
    expect((await again.sample(HELLO)).role).toBe('assistant');
    expect(again.events.map(({ first }) => first)).toEqual([false, false]);
  });

  test('a request that only running ones keep out is told to come back when they have ended', async () => {
    const { sample } = await start({ max_tokens_per_day: 100, timeout: 5 });
    const refused = (await times(2, () => sample(HELLO))).find(({ error }) => error);
    expect(refused.error.data).toEqual({ reason: 'daily-tokens', retryAfterSeconds: 5 });
  });

  test('withdrawing each request before its answer does not get round the daily budget', async () => {
    const { provider, sample } = await start({ max_tokens_per_day: 1000 });
    provider.reply = () => ({ until: NEVER });
    const controller = new AbortController();
    const withdrawn = sample({ ...HELLO, maxTokens: 1000 }, { signal: controller.signal });
    await expect.poll(() => provider.requests).toHaveLength(1);
    controller.abort();
    await withdrawn;
    provider.reply = () => ({ text: 'Hi' });
    expect((await sample(HELLO)).error?.data.reason).toBe('daily-tokens');
  });

  test('text that is dressed as a picture is estimated as text, and a picture is not', async () => {
    const { sample } = await start({ max_tokens_per_day: 5000 });
    const picture = { type: 'image', mimeType: 'image/png', data: 'AAAA'.repeat(10_000) };
    const round = (input, content) => ({
      messages: [
        user(text('Go')),
        assistant({ type: 'tool_use', id: 'a', name: 'look', input }),
        user({ type: 'tool_result', toolUseId: 'a', content: [content] }),
      ],
      tools: TOOLS,
    });
    for (const request of [
      round(picture, text('x')),
      round({}, { type: 'resource', resource: { ...picture, text: picture.data } }),
      { ...HELLO, tools: [{ name: 'look', inputSchema: { type: 'object', default: picture } }] },
    ])
      expect((await sample(request)).error?.data.reason).toBe('daily-tokens');
    expect((await sample(round({}, picture))).role).toBe('assistant');
  });

  test('a provider that reports no usage is charged an estimate', async () => {
    const { provider, sample, view } = await start();
    provider.reply = () => ({ text: 'word '.repeat(80), usage: null });
    await sample(HELLO);
    expect(view().tokens_today).toBeGreaterThan(100);
  });
});

test('the timeout aborts the provider’s request', async () => {
  const { provider, sample, clock, events } = await start({ timeout: 5 });
  provider.reply = () => ({ until: NEVER });
  const answer = sample(HELLO);
  await expect.poll(() => provider.requests).toHaveLength(1);
  await clock.advance(5000);
  expect((await answer).error.message).toContain('timed out after 5 s');
  await expect.poll(() => provider.aborted).toBe(1);
  expect(events).toMatchObject([{ outcome: 'timeout' }]);
});

test('a server that withdraws its request aborts the provider’s', async () => {
  const { provider, sample, events } = await start();
  provider.reply = () => ({ until: NEVER });
  const controller = new AbortController();
  void sample(HELLO, { signal: controller.signal });
  await expect.poll(() => provider.requests).toHaveLength(1);
  controller.abort();
  await expect.poll(() => provider.aborted).toBe(1);
  expect(events).toMatchObject([{ outcome: 'cancelled' }]);
});

test('requests are recorded with their tokens and never with their words, and the first is marked', async () => {
  const { sample, events, policy } = await start();
  await sample(HELLO);
  await sample(HELLO);
  policy.sampling.enabled = false;
  await sample(HELLO);
  expect(events).toMatchObject([
    { kind: 'sampling', outcome: 'ok', via: 'model', model: 'small', tokens: 30, first: true },
    { outcome: 'ok', first: false },
    { outcome: 'refused', reason: 'disabled', via: null, tokens: 0 },
  ]);
  expect(JSON.stringify(events)).not.toContain('Hello');
});

test('a flood of refused requests is counted in full, and recorded in part', async () => {
  const { sample, events, view } = await startAnswerer({ limits: { enabled: false } });
  await times(1500, () => sample(HELLO));
  expect(view().refusals_today).toEqual({ disabled: 1500 });
  expect(events).toHaveLength(1000);
});

describe('with no model, a request goes to the calling agent under the same limits', () => {
  const SAID = { role: 'assistant', model: 'theirs', content: text('Hi'), stopReason: 'endTurn' };
  const sampling = { sampling: { tools: {} } };

  test('Talaria’s own model comes first', async () => {
    const { sample } = await start();
    expect((await sample(HELLO, { agent: agentWith(sampling, () => SAID) })).model).toBe('small');
  });

  test('rate and token cap, with all else unchanged', async () => {
    const { sample, view } = await startAnswerer({ limits: { max_tokens_cap: 40 } });
    const agent = agentWith(sampling, () => SAID);
    const request = {
      ...HELLO,
      messages: [user({ type: 'audio', data: 'AA==', mimeType: 'audio/wav' })],
      extra: 1,
    };
    const answers = await times(50, () => sample(request, { agent }));
    expect(agent.asked).toEqual(Array(10).fill({ ...request, maxTokens: 40 }));
    expect(answers[0]).toEqual(SAID);
    expect(view().tokens_today).toBeGreaterThan(0);
  });

  test('tool rounds', async () => {
    const { sample } = await startAnswerer({ limits: { max_tool_rounds: 2 } });
    const content = [{ type: 'tool_use', id: 'a', name: 'look', input: {} }];
    const agent = agentWith(sampling, () => ({ ...SAID, content, stopReason: 'toolUse' }));
    expect(await loop(sample, { agent })).toEqual({ rounds: 2, end: 'tool-rounds' });
  });

  test('the allow-list, as hints and as a check of the answer', async () => {
    const { sample } = await startAnswerer({ limits: { allowed_models: ['ours'] } });
    const agent = agentWith(sampling, () => SAID);
    expect((await sample(HELLO, { agent })).error.data.reason).toBe('model-not-allowed');
    expect(agent.asked[0].modelPreferences).toEqual({ hints: [{ name: 'ours' }] });
  });

  test('the timeout, even if the agent never lets go', async () => {
    const { sample, clock } = await startAnswerer();
    const answer = sample(HELLO, { agent: agentWith(sampling, () => NEVER) });
    await clock.advance(30_000);
    expect((await answer).error.message).toContain('timed out after 30 s');
  });

  test.each([
    [null, HELLO, /did not come from an agent that can sample.*No model is set up/],
    [{ roots: {} }, HELLO, /did not come from an agent that can sample/],
    [{ sampling: {} }, { ...HELLO, tools: TOOLS }, /samples only without them/],
  ])('an agent with %j is not asked, and the refusal says why', async (capabilities, request, reason) => {
    const { sample, view } = await startAnswerer();
    const agent = capabilities && agentWith(capabilities, () => SAID);
    expect((await sample(request, { agent })).error.message).toMatch(reason);
    expect(view().used).toBe(0);
  });
});
