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

test('a server that is off is off in Hermes too, until it is on again', async () => {
  const machine = machineWithApps([], { a: { command: 'a', enabled: false }, b: { command: 'b' } });
  const switches = () => Object.values(machine.file('hermes').entries()).map(({ enabled }) => enabled);
  await machine.json('connect', 'hermes');
  expect(switches()).toEqual([false, undefined]);
  await machine.json('enable', 'a');
  await machine.json('disable', 'b');
  expect([switches(), await stateOf('hermes', machine)]).toEqual([[undefined, false], 'connected']);
  await machine.json('disconnect', 'hermes');
  expect(machine.file('hermes').entries()).toMatchObject({
    a: { command: 'a' },
    b: { command: 'b', enabled: false },
  });
  expect(switches()[0]).not.toBe(false);
});

test('an entry that the user switched off in Hermes stays off', async () => {
  const { machine, file } = await connectedHermes();
  file.write(file.read().replace('    url:', '    enabled: false\n    url:'));
  for (const verb of ['disable', 'enable']) await machine.json(verb, 'my-notes');
  expect([file.entries()['my-notes'].enabled, await stateOf('hermes', machine)]).toEqual([
    false,
    'connected',
  ]);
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
