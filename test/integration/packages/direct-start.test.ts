import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createMachine, eventually } from '../../support/cli';
import { serverPackage, startNpmRegistry } from '../../support/npm-registry';
import { osvRecord, startOsvServer } from '../../support/osv-server';

const MEMORY = '@modelcontextprotocol/server-memory';
const SLOW = { timeout: 180_000 };

let registry;
beforeAll(async () => void (registry = await startNpmRegistry()), 60_000);
afterAll(() => registry.close());

const npx = (...args) => ({ command: 'npx', args: ['-y', ...args] });
const textOf = ({ content }) => content[0].text;
const about = async (machine, server) => JSON.parse(textOf(await machine.call(`mcp_${server}_about`)));
const versionsOf = (machine, name) =>
  readdirSync(join(machine.home, 'packages', name)).filter((entry) => /^\d.*\d$/.test(entry));
const touching = (file) => ({ postinstall: `node -e "fs.writeFileSync('${file}', process.cwd())"` });

async function offline(work) {
  await registry.stop();
  try {
    await work();
  } finally {
    await registry.start();
  }
}

/** Edits the entry, and waits until it runs that version. */
async function moveTo(machine, name, version) {
  machine.writeConfig({ it: npx(`${name}@${version}`) });
  await eventually(async () =>
    expect(await machine.status('it')).toMatchObject({ state: 'connected', package: { name, version } }),
  );
}

test(
  'a package is installed once, outside connect_timeout, and then starts alone and offline',
  SLOW,
  async () => {
    const built = join(process.env.TMPDIR, 'built');
    const slowly = { postinstall: `sleep 4 && ${touching(built).postinstall}` };
    await registry.publish(serverPackage('plain', '1.0.0', { scripts: slowly }));
    const entry = { ...npx('plain', '--flag', 'two words; $HOME'), connect_timeout: 3.9 };
    const machine = createMachine({ one: entry, two: entry });
    const config = readFileSync(machine.configPath, 'utf8');

    const host = await machine.serve();
    expect(await machine.status('one')).toMatchObject({
      state: 'connected',
      package: { name: 'plain', version: '1.0.0' },
    });
    const one = await about(machine, 'one');
    expect(one).toMatchObject({ ppid: host.pid, args: ['--flag', 'two words; $HOME'] });
    expect((await about(machine, 'two')).program).toBe(one.program);
    expect(readFileSync(built, 'utf8')).toBe(join(machine.home, 'packages/plain/1.0.0/node_modules/plain'));
    expect(readFileSync(machine.configPath, 'utf8')).toBe(config);
    await host.stop();

    await offline(async () => expect((await about(machine, 'one')).version).toBe('1.0.0'));
  },
);

test(
  'a newer release is fetched behind a running server, used from its next start, and logged',
  SLOW,
  async () => {
    await registry.publish(serverPackage('moving', '1.0.0'));
    const machine = createMachine({ it: npx('moving@latest') });
    await machine.call('mcp_it_remember', { text: 'milk' });
    await registry.publish(serverPackage('moving', '1.1.0'));

    await machine.serve();
    expect((await about(machine, 'it')).version).toBe('1.0.0');
    await eventually(() =>
      expect(readFileSync(join(machine.home, 'packages.json'), 'utf8')).toContain('1.1.0'),
    );
    expect((await about(machine, 'it')).version).toBe('1.0.0');

    await machine.run(['restart', 'it']);
    expect((await about(machine, 'it')).version).toBe('1.1.0');
    expect(textOf(await machine.call('mcp_it_recall'))).toBe('milk\n');
    expect((await machine.run(['logs', '--kind', 'refresh'])).stdout).toContain('1.0.0 → 1.1.0');
  },
);

test(
  'what the real memory server remembered under npx outlasts the switch, an update and the way back',
  SLOW,
  async () => {
    await registry.republish(MEMORY, { version: '1.0.0' });
    const remember = (name) => ({ entities: [{ name, entityType: 'note', observations: [] }] });
    const client = new Client({ name: 'agent', version: '1' });
    await client.connect(
      new StdioClientTransport({ ...npx(MEMORY), cwd: process.env.HOME, stderr: 'ignore' }),
    );
    await client.callTool({ name: 'create_entities', arguments: remember('under npx') });
    await client.close();
    // The store starts on another version than npx had.
    await registry.republish(MEMORY, { version: '1.1.0' });
    await registry.republish(MEMORY, { version: '2.0.0' });

    const machine = createMachine({ it: npx(`${MEMORY}@1.1.0`) });
    const remembered = async () =>
      (await machine.call('mcp_it_read_graph')).structuredContent.entities.map(({ name }) => name);
    await machine.serve();
    expect(await remembered()).toEqual(['under npx']);
    await machine.call('mcp_it_create_entities', remember('at 1.1'));
    await moveTo(machine, MEMORY, '2.0.0');
    await machine.call('mcp_it_create_entities', remember('at 2.0'));
    await offline(() => moveTo(machine, MEMORY, '1.1.0'));
    expect(await remembered()).toEqual(['under npx', 'at 1.1', 'at 2.0']);
  },
);

test(
  'only the current version and the one before stay, and a removed one leaves its data',
  SLOW,
  async () => {
    for (const version of ['1.0.0', '2.0.0', '3.0.0']) await registry.publish(serverPackage('tidy', version));
    const machine = createMachine({ it: npx('tidy@1.0.0') });
    await machine.serve();
    await machine.call('mcp_it_remember', { text: 'milk' });
    await moveTo(machine, 'tidy', '2.0.0');
    await moveTo(machine, 'tidy', '3.0.0');

    await eventually(() => expect(versionsOf(machine, 'tidy')).toEqual(['2.0.0', '3.0.0']));
    const kept = join(machine.home, 'packages/tidy/kept');
    expect(readFileSync(join(kept, readdirSync(kept)[0], 'notes.txt'), 'utf8')).toBe('milk\n');
    expect(textOf(await machine.call('mcp_it_recall'))).toBe('milk\n');
  },
);

test('a package whose dependency is malware never runs, nor does any install script', SLOW, async () => {
  const ran = join(process.env.TMPDIR, 'ran');
  await registry.publish({ name: 'worm', version: '6.6.6', scripts: touching(ran) });
  await registry.publish({ name: 'between', version: '1.0.0', dependencies: { alias: 'npm:worm@^6' } });
  const fields = { dependencies: { between: '^1' }, scripts: touching(ran) };
  await registry.publish(serverPackage('carrier', '1.0.0', fields));
  const osv = await startOsvServer([osvRecord('MAL-2026-1', 'worm', { versions: ['6.6.6'] })]);
  onTestFinished(osv.close);
  const machine = createMachine({ it: npx('carrier@1.0.0') }, { TALARIA_OSV_URL: osv.url });

  const host = await machine.serve();
  expect(await machine.status('it')).toMatchObject({
    state: 'blocked',
    error: expect.stringContaining('worm'),
  });
  expect(existsSync(ran)).toBe(false);
  expect(readdirSync(join(machine.home, 'packages/carrier'))).toEqual([]);
  await host.stop();

  // An advisory that is published after the install stops the next start.
  const [record] = osv.records.splice(0);
  expect((await about(machine, 'it')).version).toBe('1.0.0');
  expect(existsSync(ran)).toBe(true);
  osv.records.push(record);
  expect((await machine.json('test', 'it')).cause).toBe('malware');
});

test(
  'a kill during an install, or a script that fails, leaves the old version and its data',
  SLOW,
  async () => {
    const began = join(process.env.TMPDIR, 'began');
    await registry.publish(serverPackage('fragile', '1.0.0'));
    await registry.publish(
      serverPackage('fragile', '2.0.0', { scripts: { install: `touch ${began}; sleep 600` } }),
    );
    await registry.publish(
      serverPackage('fragile', '3.0.0', { scripts: { install: 'echo no compiler >&2; exit 3' } }),
    );
    const machine = createMachine({ it: npx('fragile@1.0.0') });
    const host = await machine.serve();
    await machine.call('mcp_it_remember', { text: 'milk' });

    machine.writeConfig({ it: npx('fragile@2.0.0') });
    await eventually(() => expect(existsSync(began)).toBe(true));
    await host.stop('SIGKILL');
    machine.writeConfig({ it: npx('fragile@3.0.0') });
    expect((await machine.run(['test', 'it'])).stderr).toMatch(/could not be installed.*no compiler/s);
    expect(versionsOf(machine, 'fragile')).toEqual(['1.0.0']);

    machine.writeConfig({ it: npx('fragile') });
    await offline(async () => expect(textOf(await machine.call('mcp_it_recall'))).toBe('milk\n'));
  },
);

test.runIf(process.getuid?.() === 0)(
  'a full disk during an install leaves the old version',
  SLOW,
  async () => {
    await registry.publish(serverPackage('large', '1.0.0'));
    await registry.publish(serverPackage('large', '2.0.0', { files: { 'model.bin': 'x'.repeat(2 ** 21) } }));
    const machine = createMachine({ it: npx('large@1.0.0') });
    const store = join(machine.home, 'packages');
    mkdirSync(store, { recursive: true });
    const onSmallDisk = [
      'unshare',
      '--mount',
      'sh',
      '-c',
      'mount -t tmpfs -o size=1m none "$0" && exec "$@"',
      store,
    ];
    await machine.serve({ through: onSmallDisk });
    await machine.call('mcp_it_remember', { text: 'milk' });

    machine.writeConfig({ it: npx('large@2.0.0') });
    await eventually(async () =>
      expect((await machine.run(['status'])).stdout).toContain('The disk is full'),
    );
    await moveTo(machine, 'large', '1.0.0');
    expect(textOf(await machine.call('mcp_it_recall'))).toBe('milk\n');
  },
);

test('a missing package, one with no program and a registry that is down each say so', SLOW, async () => {
  await registry.publish({ name: 'library', version: '1.0.0' });
  const machine = createMachine({ absent: npx('absent'), library: npx('library'), far: npx('far') });
  expect((await machine.json('test', 'absent')).cause).toBe('package-not-found');
  expect((await machine.json('test', 'library')).error).toContain('no program');
  await offline(async () => expect((await machine.json('test', 'far')).cause).toBe('registry-unreachable'));
});

test(
  'npx still runs an unmanaged entry, an unknown flag, and what a trusted project provides',
  SLOW,
  async () => {
    await registry.publish(serverPackage('either', '1.0.0'));
    await registry.publish(serverPackage('either', '2.0.0'));
    const machine = createMachine({
      off: { ...npx('either'), managed: false },
      flag: npx('--no-fund', 'either'),
      local: { ...npx('either'), scope: 'project' },
    });
    const project = join(machine.folder, 'shop');
    mkdirSync(join(project, '.git'), { recursive: true });
    writeFileSync(join(project, 'package.json'), '{}');
    execFileSync('npm', ['install', '--no-audit', 'either@1.0.0'], { cwd: project });
    const inProject = async () =>
      JSON.parse(
        textOf(JSON.parse((await machine.run(['--json', 'call', 'mcp_local_about'], '', project)).stdout)),
      );

    for (const server of ['off', 'flag']) expect((await about(machine, server)).program).toContain('_npx');
    // Neither the packages nor the settings of a project count until it is trusted.
    writeFileSync(join(project, '.npmrc'), 'registry=http://127.0.0.1:2/\n');
    expect(await inProject()).toMatchObject({
      version: '2.0.0',
      program: expect.stringContaining(machine.home),
    });
    writeFileSync(join(project, '.npmrc'), '');
    writeFileSync(join(project, '.talaria.yaml'), 'mcp_servers: {}\n');
    expect((await machine.run(['trust', project])).code).toBe(0);
    expect(await inProject()).toMatchObject({ version: '1.0.0', program: expect.stringContaining(project) });
  },
);
