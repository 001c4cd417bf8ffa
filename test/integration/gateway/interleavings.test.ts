import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startMemoryHost } from '../../support/memory-host';
import { makeRepository, streamAgent } from '../../support/stream-agent';

const TIMEOUT_SECONDS = 10;
const [shop, blog] = [makeRepository('shop'), makeRepository('blog')];
const AGENTS = [{ cwd: shop }, { cwd: shop }, { cwd: blog }, { cwd: shop, stateless: true }];
const MOVES = ['call', 'call', 'call', 'cancel', 'wait', 'ask', 'ask', 'log', 'progress', 'answer'];
const ownersIn = (message) =>
  [...JSON.stringify(message).matchAll(/of-agent-(\d)/g)].map(([, index]) => Number(index));

/** Plays one script, and answers how many of the server's questions reached an agent. */
async function play(policy, moves) {
  const home = mkdtempSync(join(tmpdir(), 'h-'));
  const entry = { command: 's', timeout: TIMEOUT_SECONDS, circuit_breaker: { threshold: 1000 }, ...policy };
  writeFileSync(join(home, 'config.yaml'), JSON.stringify({ mcp_servers: { s: entry } }));
  // Like most servers, it goes on with a call that was cancelled.
  const working = [];
  const replies = [];
  const { core, clock, until, stop } = await startMemoryHost(home, (message, { send }) => {
    const { id, method, params } = message;
    if (!method) replies.push(message);
    if (method === 'tools/list') return { tools: [{ name: 'work', inputSchema: { type: 'object' } }] };
    if (method !== 'tools/call') return undefined;
    working.push({ id, send, mark: params.arguments.mark, progressToken: params._meta.progressToken });
    return null;
  });
  try {
    const capabilities = { elicitation: {} };
    const agents = await until(
      Promise.all(AGENTS.map((place) => streamAgent(core.gateway, { ...place, capabilities }).initialize())),
    );
    // The first only hears what belongs to its own calls. The second also asks for the log between calls.
    await until(agents[1].request('logging/setLevel', { level: 'debug' }));
    const calls = [];
    const answered = new Set();
    let asked = 0;
    for (const [move, pick] of moves) {
      const index = pick % agents.length;
      const job = working[pick % working.length];
      if (move === 'call') {
        const params = {
          name: 'mcp_s_work',
          arguments: { mark: `of-agent-${index}` },
          _meta: { progressToken: 1 },
        };
        calls.push({ agent: agents[index], requestId: agents[index].request('tools/call', params).id });
      } else if (move === 'cancel' && calls.length > 0) {
        const { agent, requestId } = calls[pick % calls.length];
        agent.send({ method: 'notifications/cancelled', params: { requestId } });
      } else if (move === 'wait') await clock.advance(pick * 1000);
      else if (move === 'ask' && job) {
        const params = { message: job.mark, requestedSchema: { type: 'object', properties: {} } };
        job.send({ id: `${job.mark} ${++asked}`, method: 'elicitation/create', params });
      } else if (move === 'log' && job)
        job.send({ method: 'notifications/message', params: { level: 'info', data: job.mark } });
      else if (move === 'progress' && job)
        job.send({
          method: 'notifications/progress',
          params: { progressToken: job.progressToken, progress: 1, message: job.mark },
        });
      else if (move === 'answer' && job) {
        working.splice(working.indexOf(job), 1);
        job.send({ id: job.id, result: { content: [{ type: 'text', text: job.mark }] } });
      }
      for (let turn = 0; turn < 4; turn++) await clock.advance(1);
      for (const [own, agent] of agents.entries()) {
        for (const question of agent.heardOf('elicitation/create').filter((each) => !answered.has(each))) {
          answered.add(question);
          agent.send({ id: question.id, result: { action: 'accept', content: { by: `of-agent-${own}` } } });
        }
      }
    }
    await clock.advance(10);
    for (const [own, { heard }] of agents.entries())
      expect(heard.flatMap(ownersIn).filter((owner) => owner !== own)).toEqual([]);
    for (const reply of replies) expect(new Set(ownersIn(reply)).size).toBe(1);
    return answered.size;
  } finally {
    await stop();
  }
}

test('whatever the order of calls, cancels, timeouts and questions, nothing reaches the wrong agent', async () => {
  const policy = fc.record({
    scope: fc.constantFrom('machine', 'machine', 'project', 'session'),
    supports_parallel_tool_calls: fc.boolean(),
  });
  const moves = fc.array(fc.tuple(fc.constantFrom(...MOVES), fc.nat(2 * TIMEOUT_SECONDS)), {
    minLength: 10,
    maxLength: 40,
  });
  let relayed = 0;
  await fc.assert(
    fc.asyncProperty(policy, moves, async (...script) => void (relayed += await play(...script))),
    { seed: 14, numRuns: Number(process.env.PROPERTY_RUNS ?? 60), endOnFailure: true },
  );
  // Relaying nothing would pass too.
  expect(relayed).toBeGreaterThan(20);
});
