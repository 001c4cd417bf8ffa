import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { dial } from '#node/sockets/private-socket';
import { createMachine, eventually } from '../support/cli';
import { survivorsOf } from '../support/process-table';
import { fixture } from '../support/servers';

test('an unexpected exception or rejection is reported without its secrets, and the host carries on', async () => {
  const machine = createMachine({ a: fixture({}, { env: { API_TOKEN: 'planted-secret' } }) });
  const fault = join(machine.folder, 'fault.mjs');
  writeFileSync(
    fault,
    `process.on('SIGUSR2', () => {
      Promise.reject(new Error('rejected planted-secret'));
      throw new Error('thrown planted-secret');
    });`,
  );
  machine.env.NODE_OPTIONS = `--import ${pathToFileURL(fault).href}`;
  const host = await machine.serve();
  process.kill(host.pid, 'SIGUSR2');
  await eventually(() => expect(host.stderr).toMatch(/thrown \[REDACTED].*rejected \[REDACTED]/s));
  expect(await machine.call('mcp_a_echo', { text: 'alive' })).toMatchObject({ content: [{ text: 'alive' }] });
  expect(await host.stop()).toBe(0);
});

test('Ctrl-C on a call with no host leaves no process behind', async () => {
  const machine = createMachine();
  const startLog = join(machine.folder, 'starts');
  machine.writeConfig({ a: fixture({ startLog, ignoreSigterm: true, ignoreStdinEnd: true }) });
  const command = machine.start(['call', 'mcp_a_hang']);
  const pid = await eventually(() => Number(readFileSync(startLog, 'utf8').match(/\d+/)[0]));
  await command.stop('SIGINT');
  await eventually(() => expect(survivorsOf([{ pid }])).toEqual([]));
});

test('the control socket carries 32 MB both ways, and hangs up on nonsense alone', async () => {
  const machine = createMachine({ a: fixture() });
  await machine.serve();
  const stranger = await dial(machine.home, 'control');
  stranger.write('null\n{oops\n');
  expect(await stranger.toArray()).toEqual([]);
  const text = 'x'.repeat(32 * 2 ** 20);
  const { stdout } = await machine.run(['call', 'mcp_a_echo', '-'], JSON.stringify({ text }));
  expect(stdout.length).toBe(text.length + 1);
}, 120_000);
