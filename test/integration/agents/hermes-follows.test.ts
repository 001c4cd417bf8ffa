import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stateOf, toolNames, useEntry } from '../../support/app-entries';
import { APP_FILES, machineWithApps } from '../../support/app-files';
import { fixture } from '../../support/servers';

async function connectedHermes({ serves = false } = {}) {
  const machine = machineWithApps(['hermes']);
  if (serves) await machine.serve();
  await machine.json('connect', 'hermes');
  const file = machine.file('hermes');
  return { machine, file, names: () => Object.keys(file.entries() ?? {}) };
}

test('a server that is added by hand to a running Talaria reaches Hermes', async () => {
  const { machine, file, names } = await connectedHermes({ serves: true });
  appendFileSync(join(machine.home, 'config.yaml'), `  later: ${JSON.stringify(fixture())}\n`);
  await expect.poll(names).toEqual(['my-notes', 'later']);
  expect(await toolNames(await useEntry(file.entries().later, machine))).toContain('echo');
});

test('with no host, adding and removing reach Hermes before the command ends, and leave no trace', async () => {
  const { machine, file, names } = await connectedHermes();
  await machine.json('add', 'later', '--', 'later');
  expect(names()).toEqual(['my-notes', 'later']);
  await machine.json('remove', 'later');
  expect([names(), await stateOf('hermes', machine)]).toEqual([['my-notes'], 'connected']);
  await machine.json('disconnect', 'hermes');
  expect(file.read()).toBe(APP_FILES.hermes);
});

test('an entry that the user deleted is put back only when asked, and never outside the toolsets', async () => {
  const { machine, file, names } = await connectedHermes();
  file.write('mcp_servers: {}\n');
  await machine.json('add', 'later', '--', 'later');
  expect([names(), await stateOf('hermes', machine)]).toEqual([[], 'stale']);
  await machine.json('agents', 'set', 'hermes', '--toolsets', 'my-notes');
  await machine.json('connect', 'hermes');
  await machine.json('add', 'last', '--', 'last');
  expect([names(), await stateOf('hermes', machine)]).toEqual([['my-notes'], 'connected']);
});

test('a token that was replaced is not issued again unasked: Hermes shows as stale', async () => {
  const { machine, names } = await connectedHermes();
  await machine.json('agents', 'token', 'hermes');
  await machine.json('add', 'later', '--', 'later');
  expect([names(), await stateOf('hermes', machine)]).toEqual([['my-notes'], 'stale']);
  await machine.json('connect', 'hermes');
  expect(names()).toEqual(['my-notes', 'later']);
});
