import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bridgeCommand, rawBridge, runningHost } from '../support/bridge';
import { CLI, createMachine, eventually } from '../support/cli';
import { textOf } from '../support/gateway';
import { survivorsOf } from '../support/process-table';
import { fixture } from '../support/servers';

test.skipIf(process.platform === 'win32')(
  'commands and bridges give up on a suspended host, and say why',
  async () => {
    const machine = createMachine();
    const { pid } = await machine.serve();
    process.kill(pid, 'SIGSTOP');
    try {
      const bridge = rawBridge(bridgeCommand(machine.env));
      const results = await Promise.all([machine.run(['status']), machine.run(['serve'])]);
      results.push({ code: await bridge.exited, stderr: bridge.errors() });
      expect(results).toMatchObject(Array(3).fill({ code: 1, stderr: expect.stringContaining('suspended') }));
    } finally {
      process.kill(pid, 'SIGCONT');
    }
  },
);

test('a bridge whose host was quit answers though the clock is set back', async () => {
  const machine = createMachine({ s: fixture() });
  const host = await machine.serve();
  const preload = join(machine.folder, 'clock.cjs');
  writeFileSync(preload, 'let now = Date.now(); Date.now = () => (now -= 1000);');
  const bridge = rawBridge(bridgeCommand(machine.env, [], { NODE_OPTIONS: `-r ${preload}` }));
  await bridge.initialize();
  await host.stop();
  await eventually(async () =>
    expect((await bridge.request('tools/list')).error.message).toContain('was quit'),
  );
});

test('serve goes on when nobody reads what it prints', async () => {
  const machine = createMachine({ s: fixture() });
  const { child } = machine.start(['serve', '--port', '0']);
  await once(child.stdout, 'data');
  child.stdout.destroy();
  for (let round = 0; round < 2; round++) expect((await machine.run(['restart', 's'])).code).toBe(0);
  expect(child.exitCode).toBeNull();
});

/** A copy of the built package, which a test can upgrade or break under its running host. */
function installed(machine) {
  const folder = join(machine.folder, 'package/out/main');
  cpSync(dirname(CLI), folder, { recursive: true });
  symlinkSync(resolve('node_modules'), join(machine.folder, 'package/node_modules'), 'junction');
  const cli = join(folder, 'cli.js');
  const run = (...args) =>
    spawnSync(process.execPath, [cli, ...args], { env: machine.env, encoding: 'utf8' });
  async function serve() {
    const child = spawn(process.execPath, [cli, 'serve', '--port', '0'], { env: machine.env });
    const exited = once(child, 'close');
    onTestFinished(() => (child.kill(), exited));
    await once(child.stdout, 'data');
    return child;
  }
  return { folder, run, serve };
}

test('a host whose package was upgraded hands over to the new version, which ends with it', async () => {
  const machine = createMachine({ s: fixture() });
  const { folder, run, serve } = installed(machine);
  const first = await serve();
  const bridge = rawBridge(bridgeCommand(machine.env));
  await bridge.initialize();
  expect(run('status').status).toBe(0);
  // Each chunk of a new version has another hash in its name.
  const renamed = (text) => text.replace(/(-[\w-]{8})\.js\b/g, '$1-new.js');
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.js'))) {
    const code = readFileSync(join(folder, file), 'utf8');
    rmSync(join(folder, file));
    writeFileSync(join(folder, renamed(file)), renamed(code));
  }
  expect(run('set', 's', 'timeout', '7')).toMatchObject({ status: 0, stderr: '' });
  const successor = await runningHost(machine.home);
  expect(successor.pid).not.toBe(first.pid);
  await eventually(async () =>
    expect(textOf(await bridge.call('mcp_s_echo', { text: 'back' }))).toBe('back'),
  );
  bridge.child.kill();
  first.kill('SIGKILL');
  await expect.poll(() => survivorsOf([successor])).toEqual([]);
});

test('a host that cannot load its handlers says so', async () => {
  const machine = createMachine();
  const { folder, serve } = installed(machine);
  for (const file of readdirSync(folder)) if (file.startsWith('handlers-')) rmSync(join(folder, file));
  await serve();
  expect(await machine.run(['status'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('files were replaced'),
  });
});
