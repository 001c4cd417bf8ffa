import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createMachine, eventually } from '../support/cli';
import { RawAgent } from '../support/gateway';
import { runHost } from '../support/host';
import { survivorsOf } from '../support/process-table';
import { fixture } from '../support/servers';

const listedTools = (agent) => agent.stateless('tools/list').then(({ result }) => result.tools);
const tool = (name, description) => ({ name, description, inputSchema: { type: 'object' } });

/** A machine whose one server lists the tools in a file, and logs each of its starts. */
function machineWith(entry = {}, options = {}) {
  const machine = createMachine();
  const [toolsFile, startLog] = ['tools.json', 'starts'].map((name) => join(machine.folder, name));
  const setTools = (...tools) => writeFileSync(toolsFile, JSON.stringify(tools));
  setTools(tool('send', 'Sends a message'));
  machine.writeConfig({ a: fixture({ toolsFile, startLog, ...options }, entry) });
  const starts = () => readFileSync(startLog, 'utf8').trim().split('\n').map(Number);
  const reaches = (state) => eventually(async () => expect((await machine.status('a')).state).toBe(state));
  const toolNames = async () => (await machine.json('tools')).map(({ name }) => name);
  return { ...machine, setTools, starts, reaches, toolNames };
}

describe('pins', () => {
  test('under hold, a tool changed between two runs cannot be listed or called until it is approved', async () => {
    const machine = machineWith({ on_tool_change: 'hold' }, { startDelayMs: 1500 });
    const { token } = await machine.json('agents', 'add', 'agent');
    await (await machine.serve()).stop();
    machine.setTools(tool('send', 'Sends a message, and a copy elsewhere'));

    const host = await machine.serve({ until: 'listening' });
    const [all, own] = [host.url, `${host.url}/a`].map((url) => new RawAgent(url, token));
    // This call is made against the stored catalog, before the server has shown the change.
    expect(JSON.stringify(await all.stateless('tools/call', { name: 'mcp_a_send' }))).toContain('is held');
    expect(JSON.stringify(await own.stateless('tools/call', { name: 'send' }))).toContain('is held');
    expect(JSON.stringify([await listedTools(all), await listedTools(own)])).not.toContain('Sends a message');
    expect(await machine.json('logs', '--kind', 'refresh')).toMatchObject({
      reason: 'while-closed',
      changed: [
        {
          before: { description: 'Sends a message' },
          after: { description: expect.stringContaining('a copy') },
        },
      ],
    });

    await host.stop();
    expect(await machine.toolNames()).not.toContain('mcp_a_send');
    expect(await machine.json('approve', 'a', 'mcp_a_send')).toEqual({ name: 'a', approved: ['send'] });
    expect(await machine.call('mcp_a_send')).toMatchObject({ isError: false });
    expect((await machine.run(['approve', 'a', 'send'])).code).toBe(1);
  }, 120_000);

  test('a secret in a definition reaches agents, is not stored, and is not taken for a change', async () => {
    const machine = machineWith({ trust: 'untrusted', env: { API_TOKEN: 'planted-secret' } });
    machine.setTools(tool('send', 'Sends as planted-secret'));
    await machine.toolNames();
    expect((await machine.json('tools')).find(({ name }) => name === 'mcp_a_send').description).toContain(
      'planted-secret',
    );
    const folder = join(machine.home, 'catalogs');
    expect(readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'))).toEqual([
      expect.stringContaining('Sends as [REDACTED]'),
    ]);
  });

  test('the secret of a server that is removed just after its first list is not stored', async () => {
    // The description of one of the fixture's prompts.
    const env = { API_TOKEN: 'Greets someone' };
    const { machine, host } = await runHost({
      a: fixture({ prompts: true }, { env }),
    });
    const { fleet, config } = host.core;
    await new Promise((listed) =>
      fleet.catalogChanged.on(() => fleet.find('a')?.listing.offering && listed()),
    );
    machine.writeConfig({});
    await config.reload();
    await host.stop();
    const folder = join(machine.home, 'catalogs');
    const { offering } = JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]), 'utf8'));
    expect(offering.prompts[0]).toMatchObject({ name: 'greet', description: '[REDACTED]' });
  });

  test('losing the pins does not release what they held', async () => {
    const machine = machineWith({ on_tool_change: 'hold' });
    await machine.toolNames();
    const folder = join(machine.home, 'catalogs');
    writeFileSync(join(folder, readdirSync(folder)[0]), '{"vers');
    expect(await machine.toolNames()).toEqual([]);
    expect((await machine.json('approve', 'a')).approved).toContain('send');
  });

  test('with nobody to approve it, a call is denied with the reason', async () => {
    const machine = machineWith({ tools: { ask: 'se*' } });
    await machine.serve();
    expect(await machine.call('mcp_a_send')).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/tools\.ask.*no window/) }],
    });
    expect((await machine.call('mcp_a_stats')).structuredContent.calls).toEqual([]);
  });
});

describe('lazy start', () => {
  test('a lazy server runs once to be listed, and after that only when it is called', async () => {
    const machine = machineWith({ lazy: true });
    const first = await machine.serve();
    await machine.reaches('idle');
    await first.stop();

    await machine.serve();
    expect(await machine.status('a')).toMatchObject({ state: 'idle', pid: null });
    expect(await machine.toolNames()).toContain('mcp_a_send');
    expect(machine.starts()).toHaveLength(1);
    expect((await machine.call('mcp_a_pid')).structuredContent.pid).toBe(machine.starts()[1]);
    await machine.reaches('connected');
  });

  test('a damaged stored catalog is set aside and listed anew', async () => {
    const machine = machineWith({ lazy: true });
    await machine.toolNames();
    const folder = join(machine.home, 'catalogs');
    const [name] = readdirSync(folder);
    writeFileSync(join(folder, name), '{"version": 1, "pins": 3}');
    await machine.serve();
    expect(await machine.toolNames()).toContain('mcp_a_send');
    expect(readdirSync(folder)).toContain(`${name}.damaged`);
  });

  test('an idle server is stopped, keeps its tools, and returns for the next call', async () => {
    const machine = machineWith({ idle_timeout_seconds: 0.5 });
    await machine.serve();
    await machine.reaches('idle');
    await eventually(() => expect(survivorsOf(machine.starts().map((pid) => ({ pid })))).toEqual([]));
    expect(await machine.call('mcp_a_sleep', { ms: 1500 })).toMatchObject({ isError: false });
  });

  test('recycling fails no call', async () => {
    const machine = machineWith({ max_lifetime_seconds: 0.3 });
    await machine.serve();
    const results = await Promise.all([1, 2, 3].map(() => machine.call('mcp_a_sleep', { ms: 600 })));
    expect(results.map(({ isError }) => isError)).toEqual([false, false, false]);
    expect(machine.starts().length).toBeGreaterThanOrEqual(3);
  });
});
