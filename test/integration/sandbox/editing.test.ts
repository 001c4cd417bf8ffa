import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runHost } from '../../support/host';
import { createProject } from '../../support/projects';

const OFF = { command: 'run', enabled: false };
const NONE = { network: [], read: [], write: [] };

test('allow adds to the rules however they are written, and keeps their comments', async () => {
  const { machine, client, view } = await runHost(`mcp_servers:
  plain: {command: run, enabled: false, sandbox: true}
  block:
    command: run
    enabled: false
    sandbox: &rules
      network:
        - a.test # the API
  alias: {command: run, enabled: false, sandbox: *rules}
  open: {command: run, enabled: false}
  far: {url: 'http://127.0.0.1:2/mcp', enabled: false}
`);
  await Promise.all(
    ['b.test', '[::1]:5432'].map((host) => client.call('sandbox.allow', { name: 'plain', hosts: [host] })),
  );
  await client.call('sandbox.allow', { name: 'alias', hosts: ['c.test'] });
  expect(await machine.json('allow', 'block', '*.b.test')).toMatchObject({ changed: true, server: 'block' });
  expect((await machine.json('status')).servers.map(({ sandbox }) => sandbox)).toEqual([
    { ...NONE, network: ['b.test', '[::1]:5432'] },
    { ...NONE, network: ['a.test', '*.b.test'] },
    { ...NONE, network: ['a.test', 'c.test'] },
    null,
    null,
  ]);
  expect(readFileSync(machine.configPath, 'utf8')).toContain('- a.test # the API');

  const { port } = new URL((await machine.json('status')).url);
  const refusal = (name: string, host: string) => client.call('sandbox.allow', { name, hosts: [host] });
  await expect(refusal('block', `localhost:${port}`)).rejects.toThrow('Talaria’s own port');
  await expect(refusal('block', 'https://me:hunter2@c.test:8443/a')).rejects.toThrow(
    / give c.test:8443 alone/,
  );
  await expect(refusal('block', 'c.test,d.test')).rejects.toThrow(/^“c.test,d.test”: .* is not a host/);
  await expect(refusal('block', 'me:hunter2@c.test')).rejects.toThrow(/^An item .* is not a host/);
  await expect(refusal('block', '5432')).rejects.toThrow('write localhost:5432');
  await expect(refusal('far', 'c.test')).rejects.toThrow('is a remote server');
  await expect(refusal('open', 'c.test')).rejects.toThrow('has no sandbox');
  const rules = { ...NONE, read: [machine.folder] };
  await expect(client.call('sandbox.save', { name: 'open', rules })).rejects.toThrow('Talaria’s own folder');
  expect((await view('open')).sandbox).toBeNull();
});

test('setting one list and removing the last leave the sandbox on', async () => {
  const { machine, view } = await runHost({ a: OFF });
  for (const [key, value, network] of [
    ['sandbox', '{}', []],
    ['sandbox.network', '[a.test]', ['a.test']],
    ['sandbox.network', 'null', []],
  ]) {
    expect(await machine.run(['set', 'a', key, value])).toMatchObject({ code: 0, stderr: '' });
    expect((await view('a')).sandbox.rules).toEqual({ ...NONE, network });
  }
  expect((await machine.run(['set', 'a', 'sandbox.netwrok', '[a.test]'])).stderr).toContain("mean 'network'");
});

test('a project adds or loosens a sandbox only with trust, and never by saying nothing', async () => {
  const mine = { ...OFF, sandbox: { network: ['mine.test'] } };
  const { machine, client, view } = await runHost({ silent: mine, off: mine, wider: mine, added: OFF });
  const shop = createProject(machine.folder, 'shop', {
    silent: OFF,
    off: { ...OFF, sandbox: false },
    wider: { ...OFF, sandbox: { network: ['*'] } },
    added: { ...OFF, sandbox: {} },
  });
  const idOf = async (label: string) =>
    (await client.call('state.snapshot', {})).servers.find((one) => one.label === label && one.project)?.name;
  const networkOf = async (label: string) => (await view(await idOf(label))).sandbox?.rules.network;
  const trustOf = async () => (await client.call('projects.find', { folder: shop.path })).trust;

  const { digest } = await machine.json('trust', 'shop', '--dry-run');
  expect(await idOf('off')).toBeUndefined();
  const { stdout } = await machine.run(['trust', 'shop', '--digest', digest]);
  expect(stdout).toMatch(/sandbox\W+false[^]*sandbox\.network\W+\*[^]*sandbox\W+true/);
  expect(await Promise.all(['silent', 'off', 'wider', 'added'].map(networkOf))).toEqual([
    ['mine.test'],
    undefined,
    ['*'],
    [],
  ]);

  const { id, project } = await client.call('sandbox.allow', {
    name: await idOf('silent'),
    hosts: ['a.test'],
  });
  expect([await trustOf(), await networkOf('silent')]).toEqual(['trusted', ['mine.test', 'a.test']]);
  expect((await view('silent')).sandbox.rules.network).toEqual(['mine.test']);
  await client.call('config.undo', { id, project });
  expect([await trustOf(), await networkOf('silent')]).toEqual(['trusted', ['mine.test']]);

  const text = shop.read();
  shop.editByHand('sandbox: false', 'sandbox: {network: [*.a.test]}');
  expect(await trustOf()).toBe('trusted');
  expect((await view(await idOf('off'))).status).toMatchObject({ failure: { cause: 'invalid-entry' } });

  shop.write(text);
  shop.editByHand('    sandbox: {}\n', '');
  expect(await trustOf()).toBe('changed');
});
