import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { drain } from '#core/host/drain';
import { startGateway, textOf } from '../../support/gateway';
import { answerJson, LEGACY_GREETING, serve } from '../../support/http-servers';
import { streamAgent } from '../../support/stream-agent';

const EXTENSION = { extensions: { 'io.modelcontextprotocol/tasks': {} } };
const ASKABLE = { elicitation: { form: {} } };
const ACCEPT = { action: 'accept', content: {} };

const taskServer = (form, more, options) => ({
  command: process.execPath,
  args: [
    fileURLToPath(new URL('../../fixtures/task-server.mjs', import.meta.url)),
    JSON.stringify({ form, ...options }),
  ],
  ...more,
});
const attach = ({ core }, options) => streamAgent(core.gateway, { server: 's', ...options }).initialize();
const statusOf = async (agent, taskId) => (await agent.request('tasks/get', { taskId })).result?.status;
const statusesAt = async (agent) => (await agent.report('statuses')).all;

async function acceptFirstQuestion(agent) {
  await expect.poll(() => agent.heardOf('elicitation/create')).toHaveLength(1);
  const [question] = agent.heardOf('elicitation/create');
  agent.send({ id: question.id, result: ACCEPT });
  return question.params;
}

/** What differs between the two forms, for an agent. */
const AGENTS = {
  core: {
    options: { capabilities: { ...ASKABLE, tasks: {} } },
    begin: async (agent, name, args) =>
      (await agent.request('tools/call', { name, arguments: args, task: {} })).result.task.taskId,
    outcome: (agent, taskId) => agent.request('tasks/result', { taskId }),
    async accept(agent, taskId) {
      const outcome = agent.request('tasks/result', { taskId });
      const { _meta } = await acceptFirstQuestion(agent);
      expect(_meta).toEqual({ 'io.modelcontextprotocol/related-task': { taskId } });
      await outcome;
    },
  },
  extension: {
    options: { stateless: true, capabilities: { ...ASKABLE, ...EXTENSION } },
    begin: async (agent, name, args) => (await agent.call(name, args)).result.taskId,
    async outcome(agent, taskId) {
      await expect.poll(() => statusOf(agent, taskId)).toMatch(/completed|failed/);
      return (await agent.request('tasks/get', { taskId })).result;
    },
    async accept(agent, taskId) {
      const { inputRequests } = (await agent.request('tasks/get', { taskId })).result;
      const [[key, { params }]] = Object.entries(inputRequests);
      expect(params.message).toBe('Delete?');
      await agent.request('tasks/update', { taskId, inputResponses: { [key]: ACCEPT } });
    },
  },
};

describe.each(['core', 'extension'])('with a server in the %s form', (form) => {
  test.each(Object.entries(AGENTS))('an agent in the %s form follows its tasks', async (_, kind) => {
    const { options, begin, outcome, accept } = kind;
    const agent = await attach(await startGateway({ s: taskServer(form) }), options);
    const outcomeOf = async (name, args) => outcome(agent, await begin(agent, name, args));

    expect(textOf(await outcomeOf('slow_compute', { seconds: 0.2, label: 'slow' }))).toBe('slow');
    expect((await outcomeOf('failing_job')).result).toMatchObject({ isError: true });
    expect((await outcomeOf('protocol_error_job')).error).toMatchObject({
      code: -32603,
      message: 'It broke',
    });

    const asking = await begin(agent, 'confirm_delete');
    await expect.poll(() => statusOf(agent, asking)).toBe('input_required');
    await accept(agent, asking);
    expect(textOf(await outcome(agent, asking))).toBe('accept');

    // The server takes one call at a time, yet a running task holds up no other.
    const endless = await begin(agent, 'slow_compute', { seconds: 600 });
    expect((await statusesAt(agent)).at(-1)).toBe('working');
    await agent.request('tasks/cancel', { taskId: endless });
    expect(await statusOf(agent, endless)).toBe('cancelled');
    await expect.poll(async () => (await statusesAt(agent)).at(-1)).toBe('cancelled');
  });

  test('an agent that knows no tasks gets a plain answer, with progress and questions', async () => {
    const agent = await attach(await startGateway({ s: taskServer(form) }), { capabilities: ASKABLE });
    const { tools } = (await agent.request('tools/list')).result;
    expect(tools.map(({ execution }) => execution?.taskSupport)).not.toContain('required');

    const answer = agent.request('tools/call', { name: 'confirm_delete', _meta: { progressToken: 'p' } });
    expect(await acceptFirstQuestion(agent)).not.toHaveProperty([
      '_meta',
      'io.modelcontextprotocol/related-task',
    ]);
    expect((await answer).result).toEqual({ content: [{ type: 'text', text: 'accept' }] });
    expect(agent.heardOf('notifications/progress')[0].params).toEqual({
      progressToken: 'p',
      progress: 1,
      message: 'It is working',
    });

    const { id } = agent.call('multi_input');
    await expect.poll(() => statusesAt(agent)).toEqual(['completed', 'working']);
    agent.send({ method: 'notifications/cancelled', params: { requestId: id } });
    await expect.poll(() => statusesAt(agent)).toEqual(['completed', 'cancelled']);
  });

  test('a task is found only by the agent that began it, and only while it has the server', async () => {
    const gateway = await startGateway({ s: taskServer(form) });
    await Promise.all([gateway.addAgent({ name: 'owner' }), gateway.addAgent({ name: 'other' })]);
    const { options, begin } = AGENTS.extension;
    const owner = await attach(gateway, { ...options, agent: 'owner' });
    const taskId = await begin(owner, 'slow_compute', { seconds: 600 });

    const strangers = [{ ...options, agent: 'other' }, options, { ...AGENTS.core.options, agent: 'other' }];
    for (const stranger of await Promise.all(strangers.map((each) => attach(gateway, each)))) {
      for (const method of ['tasks/get', 'tasks/cancel'])
        for (const id of [taskId, 'task-0'])
          expect((await stranger.request(method, { taskId: id })).error?.code).toBe(-32602);
      expect((await stranger.request('tasks/list')).result?.tasks ?? []).toEqual([]);
    }
    expect(await statusOf(await attach(gateway, { ...options, agent: 'owner' }), taskId)).toBe('working');

    const sibling = await attach(gateway, { ...AGENTS.core.options, agent: 'owner' });
    expect((await sibling.request('tasks/list')).result.tasks).toMatchObject([{ taskId }]);

    await gateway.core.agents.update('owner', { toolsets: [] });
    expect(await statusOf(owner, taskId)).toBeUndefined();
    const user = await attach(gateway);
    await expect.poll(() => statusesAt(user)).toEqual(['cancelled']);
  });

  test('a task outlasts the timeouts of a call and of an idle server, but not the server itself', async () => {
    const gateway = await startGateway({ s: taskServer(form, { timeout: 2, idle_timeout_seconds: 1 }) });
    const { options, begin, outcome } = AGENTS.extension;
    const agent = await attach(gateway, options);
    expect(textOf(await outcome(agent, await begin(agent, 'slow_compute', { seconds: 3 })))).toBe('done');

    const doomed = await begin(agent, 'slow_compute', { seconds: 600 });
    process.kill(gateway.core.feed.snapshot().servers[0].instances[0].pid, 'SIGKILL');
    const { result, error } = await outcome(agent, doomed);
    expect(error ?? result.isError).toBeTruthy();
  });
});

test('a task runs through search mode, where the agent asks for none', async () => {
  const gateway = await startGateway({ s: taskServer('core') });
  const agent = await gateway.initialize({ rights: { mode: 'search' } });
  const answer = await agent.call('mcp_talaria_call_tool', { name: 'mcp_s_failing_job', arguments: {} });
  expect(textOf(answer)).toBe('It failed');
});

describe('a long task', () => {
  const { options, begin, outcome } = AGENTS.core;
  const ENDLESS = { seconds: 600 };

  test('does not time out between the polls that its server suggests', async () => {
    const gateway = await startGateway({ s: taskServer('core', { timeout: 2 }, { pollMs: 20_000 }) });
    const agent = await attach(gateway, options);
    expect(textOf(await outcome(agent, await begin(agent, 'slow_compute', { seconds: 0.1 })))).toBe('done');
  });

  test('outlasts a poll that fails', async () => {
    const task = { taskId: 't', createdAt: '2026-01-01T00:00:00Z', ttl: null, pollInterval: 100 };
    const tool = { name: 'job', inputSchema: { type: 'object' }, execution: { taskSupport: 'required' } };
    const results = {
      initialize: {
        ...LEGACY_GREETING,
        capabilities: { tools: {}, tasks: { requests: { tools: { call: {} } } } },
      },
      'tools/list': { tools: [tool] },
      'tools/call': { task: { ...task, status: 'working' } },
      'tasks/get': { ...task, status: 'completed' },
      'tasks/result': { content: [{ type: 'text', text: 'done' }] },
    };
    let polls = 0;
    const server = await serve(({ message }, response) => {
      if (message?.id === undefined) response.writeHead(message ? 202 : 405).end();
      else if (message.method === 'tasks/get' && ++polls === 1) response.writeHead(502).end();
      else answerJson(response, message.id, { result: results[message.method] ?? {} });
    });
    const agent = await attach(await startGateway({ s: { url: server.url, protocol: 'legacy' } }));
    expect([textOf(await agent.call('job', {})), polls]).toEqual(['done', 2]);
  });

  test('ends with its connection, and not at its next poll', async () => {
    const gateway = await startGateway({ s: taskServer('core', {}, { pollMs: 30_000 }) });
    const agent = await attach(gateway, options);
    await begin(agent, 'slow_compute', ENDLESS);
    const [{ queue }] = gateway.core.fleet.get('s').instances;
    process.kill(gateway.core.feed.snapshot().servers[0].instances[0].pid, 'SIGKILL');
    await expect.poll(() => queue.tasks.size, { timeout: 10_000 }).toBe(0);
  });

  test('keeps no other call out when it was the breaker’s probe', async () => {
    const gateway = await startGateway({
      s: taskServer('core', { timeout: 1, circuit_breaker: { threshold: 1 } }),
    });
    const agent = await attach(gateway, options);
    await agent.call('hang');
    const [{ breaker }] = gateway.core.fleet.get('s').instances;
    breaker.allowProbe();
    expect(breaker.view.state).toBe('half-open');
    await begin(agent, 'slow_compute', ENDLESS);
    expect(await statusesAt(agent)).toEqual(['working']);
  });

  test('holds a hand-over up for half a minute only', async () => {
    const gateway = await startGateway({ s: taskServer('core') });
    await begin(await attach(gateway, options), 'slow_compute', ENDLESS);
    let elapsed = 0;
    const hasty = {
      elapsed: () => elapsed,
      after(ms, wake) {
        if ((elapsed += ms) > 60_000) throw new Error('It still waits');
        const soon = setImmediate(wake);
        return () => clearImmediate(soon);
      },
    };
    await drain(gateway.core.fleet, hasty);
    expect(elapsed).toBe(30_000);
  });

  test('reports a status with a secret in it once, masked', async () => {
    const secret = 'hunter2-hunter2';
    const server = taskServer('core', { env: { API_KEY: secret } }, { statusMessage: `Using ${secret}` });
    const agent = await attach(await startGateway({ s: server }), options);
    await outcome(agent, await begin(agent, 'slow_compute', { seconds: 0.6 }));
    expect(JSON.stringify(agent.heard)).not.toContain(secret);
    const working = agent
      .heardOf('notifications/tasks/status')
      .filter(({ params }) => params.status === 'working');
    expect(working.length).toBeLessThan(2);
  });
});

test('a question that names an ended task does not go to the agent whose call runs', async () => {
  const gateway = await startGateway({ s: taskServer('core') });
  const { options, begin, outcome } = AGENTS.core;
  const [first, second] = [await attach(gateway, options), await attach(gateway, options)];
  await outcome(first, await begin(first, 'slow_compute', {}));
  expect(await second.report('ask_for_task', { taskId: 'task-0' })).toEqual({ isRefused: true });
  expect(second.heardOf('elicitation/create')).toEqual([]);
});
