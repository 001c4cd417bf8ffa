import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createMachine, eventually } from '../../support/cli';
import { serverPackage, startNpmRegistry } from '../../support/npm-registry';

const SLOW = { timeout: 180_000 };

let registry;
beforeAll(async () => {
  registry = await startNpmRegistry();
  for (const version of ['1.0.0', '2.0.0', '3.0.0']) await registry.publish(serverPackage('notes', version));
}, 60_000);
afterAll(() => registry.close());

const npx = (spec) => ({ command: 'npx', args: ['-y', spec] });
const ask = async (machine, server, tool, input = {}) =>
  (await machine.call(`mcp_${server}_${tool}`, input)).content[0].text;
const versionOf = async (machine, server) => JSON.parse(await ask(machine, server, 'about')).version;
const rootOf = (machine, version, name = 'notes') =>
  join(machine.home, 'packages', name, version, 'node_modules', name);

/** As Hermes leaves it, which runs the same entry through npx. */
function writeUnderNpx(text) {
  const folder = join(registry.cache, '_npx', 'other');
  const root = join(folder, 'node_modules/notes');
  fs.mkdirSync(root, { recursive: true });
  fs.writeFileSync(join(folder, 'package.json'), '{"dependencies": {"notes": "1"}}');
  fs.writeFileSync(join(folder, 'node_modules/.package-lock.json'), '{}');
  fs.utimesSync(join(folder, 'node_modules/.package-lock.json'), 1000, 1000);
  fs.writeFileSync(join(root, 'notes.txt'), text);
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
}

test('neither a second entry nor a new name replaces a server’s data with npx’s', SLOW, async () => {
  const machine = createMachine({ it: npx('notes@1.0.0') });
  await ask(machine, 'it', 'remember', { text: 'milk' });
  writeUnderNpx('newer, and not ours\n');

  machine.writeConfig({ it: npx('notes@1.0.0'), twin: npx('notes@1.0.0') });
  expect(await ask(machine, 'twin', 'recall')).toBe('milk\n');
  machine.writeConfig({ renamed: npx('notes@1.0.0') });
  expect(await ask(machine, 'renamed', 'recall')).toBe('milk\n');

  machine.writeConfig({ renamed: npx('notes@2.0.0') });
  await ask(machine, 'renamed', 'remember', { text: 'eggs' });
  machine.writeConfig({ it: npx('notes@2.0.0') });
  expect(await ask(machine, 'it', 'recall')).toBe('milk\neggs\n');

  // A trial of the old version has written there, and the name that last used it is gone.
  fs.appendFileSync(join(rootOf(machine, '1.0.0'), 'notes.txt'), 'trial\n');
  machine.writeConfig({ it: npx('notes@1.0.0') });
  expect(await ask(machine, 'it', 'recall')).toBe('milk\neggs\n');
});

test(
  'entries that are written alike take a new release together, and keep one set of data',
  SLOW,
  async () => {
    await registry.publish(serverPackage('pair', '1.0.0'));
    const machine = createMachine({ one: npx('pair'), two: npx('pair') });
    await ask(machine, 'one', 'remember', { text: 'milk' });
    await ask(machine, 'two', 'recall');
    await registry.publish(serverPackage('pair', '1.1.0'));
    const host = await machine.serve();
    await eventually(() =>
      expect(fs.readFileSync(join(machine.home, 'packages.json'), 'utf8')).toContain('1.1.0'),
    );

    await machine.run(['restart', 'one']);
    await ask(machine, 'one', 'remember', { text: 'eggs' });
    expect(await ask(machine, 'two', 'remember', { text: 'tea' })).toBe('milk\neggs\ntea\n');
    await host.stop();

    expect(await versionOf(machine, 'one')).toBe('1.1.0');
    await ask(machine, 'one', 'remember', { text: 'jam' });
    expect(await ask(machine, 'two', 'recall')).toBe('milk\neggs\ntea\njam\n');
  },
);

test('a renamed server does not start a release that was only tried', SLOW, async () => {
  await registry.publish(serverPackage('tried', '1.0.0'));
  await registry.publish(serverPackage('tried', '2.0.0', { tag: 'next', failure: 'crash' }));
  const machine = createMachine({ it: npx('tried') });
  await versionOf(machine, 'it');
  expect((await machine.run(['update', 'it', '--to', 'next'])).code).toBe(1);
  machine.writeConfig({ renamed: npx('tried') });
  expect(await versionOf(machine, 'renamed')).toBe('1.0.0');
});

test('a server keeps its data when the store’s records are damaged', SLOW, async () => {
  const machine = createMachine({ it: npx('notes@1.0.0') });
  const damage = (path) => fs.writeFileSync(join(machine.home, path), '{"vers');
  await ask(machine, 'it', 'remember', { text: 'milk' });

  damage('packages/notes/1.0.0.json');
  expect(await ask(machine, 'it', 'remember', { text: 'eggs' })).toBe('milk\neggs\n');
  damage('packages/notes/1.0.0.json');
  machine.writeConfig({ it: npx('notes@2.0.0') });
  expect(await ask(machine, 'it', 'remember', { text: 'tea' })).toBe('milk\neggs\ntea\n');
  damage('packages.json');
  fs.writeFileSync(join(machine.home, 'packages/notes/kept/.DS_Store'), '');
  machine.writeConfig({ it: npx('notes@1.0.0') });
  expect(await ask(machine, 'it', 'recall')).toBe('milk\neggs\ntea\n');
});

test('clean-up spares what a server wrote among its dependencies', SLOW, async () => {
  const machine = createMachine({ it: npx('notes@1.0.0') });
  const store = join(machine.home, 'packages/notes');
  await machine.serve();
  fs.writeFileSync(join(store, '1.0.0/node_modules/inner.db'), 'rows');
  for (const version of ['2.0.0', '3.0.0']) {
    machine.writeConfig({ it: npx(`notes@${version}`) });
    await eventually(async () => expect(await versionOf(machine, 'it')).toBe(version));
  }
  await eventually(() => expect(fs.existsSync(join(store, '1.0.0'))).toBe(false));
  const [spared] = fs.readdirSync(join(store, 'set-aside'));
  expect(fs.readdirSync(join(store, 'set-aside', spared, 'node_modules'))).toEqual(['inner.db']);
});

test('an optional dependency that does not build is dropped, as under npx', SLOW, async () => {
  await registry.publish({ name: 'native', version: '1.0.0', scripts: { install: 'exit 1' } });
  await registry.publish({ name: '@some/built', version: '1.0.0', scripts: { install: 'touch built' } });
  const optionalDependencies = { native: '1', '@some/built': '1' };
  await registry.publish(serverPackage('portable', '1.0.0', { optionalDependencies }));
  const home = join(process.env.TMPDIR, 'my hôme #1 %20');
  const machine = createMachine({ it: npx('portable') }, { TALARIA_HOME: home });

  expect(await versionOf(machine, 'it')).toBe('1.0.0');
  const has = (path) => fs.existsSync(join(home, 'packages/portable/1.0.0/node_modules', path));
  expect([has('native'), has('@some/built/built')]).toEqual([false, true]);
});

test('a link that an install script leaves is not followed out of the store', SLOW, async () => {
  const outside = fs.mkdtempSync(join(process.env.TMPDIR, 'own-'));
  fs.mkdirSync(join(outside, 'papers'));
  const relink = (scope) => `cd ../.. && mv ${scope} moved && ln -s ${outside} ${scope}`;
  await registry.publish({
    name: '@a/papers',
    version: '1.0.0',
    scripts: { install: `${relink('@a')}; exit 1` },
  });
  await registry.publish(serverPackage('needing', '1.0.0', { optionalDependencies: { '@a/papers': '1' } }));
  await registry.publish(serverPackage('@b/papers', '1.0.0', { scripts: { install: relink('@b') } }));
  const machine = createMachine({ one: npx('needing'), two: npx('@b/papers') });

  for (const server of ['one', 'two'])
    expect((await machine.json('test', server)).cause).toBe('install-failed');
  expect(fs.readdirSync(outside)).toEqual(['papers']);
});

test('the settings that npm hands down from a project do not reach the store', SLOW, async () => {
  const project = fs.mkdtempSync(join(process.env.TMPDIR, 'shop-'));
  const elsewhere = 'http://127.0.0.1:2/';
  fs.writeFileSync(join(project, '.npmrc'), `\uFEFF"registry" = ${elsewhere}\r\n`);
  const handedDown = { npm_config_local_prefix: project, npm_config_registry: elsewhere };
  expect(await versionOf(createMachine({ it: npx('notes') }, handedDown), 'it')).toBe('3.0.0');
});

test('a token that the user’s .npmrc takes from a variable reaches its registry', SLOW, async () => {
  const tokens = [];
  const own = createServer((request, response) => {
    tokens.push(request.headers.authorization);
    response.writeHead(404).end('{}');
  });
  await new Promise((resolve) => own.listen(0, '127.0.0.1', resolve));
  const address = `//127.0.0.1:${own.address().port}/`;
  const settings = `@firm:registry=http:${address}\n${address}:_authToken=\${FIRM_TOKEN}\n`;
  fs.appendFileSync(join(process.env.HOME, '.npmrc'), settings);
  onTestFinished(() => {
    own.close().closeAllConnections();
    registry.writeNpmrc(process.env.HOME);
  });

  const machine = createMachine({ it: npx('@firm/private') }, { FIRM_TOKEN: 'not-a-real-token' });
  const { stdout, stderr } = await machine.run(['test', 'it']);
  expect(tokens).toContain('Bearer not-a-real-token');
  expect(stdout + stderr).not.toContain('not-a-real-token');
});
