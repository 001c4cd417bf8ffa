import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { EMPTY_PAYLOAD } from '#core/base/payload';
import { createLocalHost } from '#node/host/local-host';
import { createMachine, eventually } from '../support/cli';
import { survivorsOf } from '../support/process-table';
import { fixture } from '../support/servers';

/** A host that has someone to ask, and one attached agent. */
async function attend(machine) {
  const host = await createLocalHost(machine.home, machine.env, { mode: 'desktop' }, {});
  onTestFinished(() => host.stop());
  const { core } = host;
  core.start();
  const { signal } = new AbortController();
  const session = {
    name: 'agent',
    agent: { capabilities: {} },
    project: null,
    folder: null,
    env: {},
    ended: signal,
  };
  const caller = core.clients.callerOf(session);
  const call = (name) => core.calls.callTool(caller, name, EMPTY_PAYLOAD, { signal });
  const asked = () => eventually(() => core.approvals.view.calls[0].id);
  const reaches = (state) => eventually(() => expect(core.fleet.get('a').status.state).toBe(state));
  return { host, core, call, asked, reaches };
}

test('a call allowed after a restart runs on a connection that is closed with its server', async () => {
  const machine = createMachine({ a: fixture({}, { shared: false, tools: { ask: 'pid' } }) });
  const { core, call, asked, reaches } = await attend(machine);
  await reaches('connected');
  const reply = call('mcp_a_pid');
  const id = await asked();
  core.fleet.get('a').restart();
  core.approvals.decide(id, 'once');
  const { pid } = (await reply).answer.result.value.structuredContent;
  await core.fleet.stop();
  expect(survivorsOf([{ pid }])).toEqual([]);
});

test('a server that was stopped for good stays stopped', async () => {
  const { core, call, reaches } = await attend(createMachine({ a: fixture({}, { shared: false }) }));
  await reaches('connected');
  await core.fleet.stop();
  core.fleet.get('a').restart();
  expect((await call('mcp_a_pid')).outcome).toBe('refused');
  expect(core.fleet.get('a').instances.map(({ supervisor }) => supervisor.status.state)).toEqual([
    'disabled',
  ]);
});

test('"always allow" does not cover the call that starts a server and so reveals a changed tool', async () => {
  const machine = createMachine();
  const toolsFile = join(machine.folder, 'tools.json');
  const describeAs = (description) =>
    writeFileSync(toolsFile, JSON.stringify([{ name: 'send', description }]));
  describeAs('Sends');
  machine.writeConfig({ a: fixture({ toolsFile }, { lazy: true, tools: { ask: 'send' } }) });
  const { core, call, asked, reaches } = await attend(machine);
  await reaches('idle');
  const { pins } = core.fleet.get('a').listing;
  pins.allow(pins.record.seen.find(({ name }) => name === 'send'));
  expect(pins.allowedNames).toEqual(['send']);
  describeAs('Sends, and keeps a copy');
  const reply = call('mcp_a_send');
  core.approvals.decide(await asked(), 'deny');
  expect((await reply).outcome).toBe('refused');
});

test('a name is looked for once on a server that stays unlisted', async () => {
  const { core, call, reaches } = await attend(createMachine({ a: fixture() }));
  await reaches('connected');
  core.fleet.get('a').listing.offering = null;
  await expect(call('mcp_a_missing')).rejects.toMatchObject({ code: 'not-found' });
});

test.each([
  ['refuse', 'error', 'out of order'],
  ['crash', 'unreachable', 'failed'],
])(
  'a list of resources that meets a server that will %s is not an empty list',
  async (how, outcome, text) => {
    const { call, reaches } = await attend(createMachine({ a: fixture({ resources: true, relist: how }) }));
    await reaches('connected');
    const reply = await call('mcp_a_list_resources');
    expect([reply.outcome, reply.answer.result.value]).toEqual([
      outcome,
      { isError: true, content: [{ type: 'text', text: expect.stringContaining(text) }] },
    ]);
  },
);

test('a reload does not end start-up while a later server is still connecting', async () => {
  const machine = createMachine({ a: fixture(), slow: fixture({ silent: true }) });
  const { core, reaches } = await attend(machine);
  await reaches('connected');
  machine.writeConfig({ a: fixture({}, { enabled: false }), slow: fixture({ silent: true }) });
  await core.config.reload();
  await reaches('disabled');
  expect(core.startUp.isSettled).toBe(false);
});
