import { spawn } from 'node:child_process';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '#node/host/system-clock';
import { ProcessTree } from '#node/processes/process-tree';
import { Watchdog } from '#node/processes/watchdog';
import { FakeClock } from '../support/fake-clock';
import { setUpLauncher } from '../support/launching';
import { descendantsOf, processesUsing, survivorsOf } from '../support/process-table';
import { startSmallHost } from '../support/small-host';

const FAMILY = resolve('test/fixtures/processes/family.mjs');
const FAMILY_SIZE = 4;

const watchdogsOf = (pid) =>
  descendantsOf(pid).filter(({ parent, command }) => parent === pid && command.includes('orphan-watchdog'));
const livingIn = (home) => processesUsing(home).filter(({ env }) => env.includes(home));

describe.runIf(process.platform === 'linux')('stopping a server', () => {
  test('takes no timer and no signal when it leaves at the end of its stdin', async () => {
    const server = await setUpLauncher({ clock: new FakeClock() }).launch('cat');
    await Promise.all([server.stop(), server.stop()]);
    expect(await server.exited).toEqual({ code: 0, signal: null });
  });

  test('closes stdin, then sends one SIGTERM, then SIGKILL', async () => {
    const clock = new FakeClock();
    const program = `process.on('SIGTERM', () => console.log('term')).stdin.resume().on('end', () => console.log('end'));
      setInterval(() => {}, 1e3); console.log('ready')`;
    const server = await setUpLauncher({ clock }).launch(process.execPath, ['-e', program]);
    let output = '';
    server.stdout.on('data', (chunk) => (output += chunk));
    await expect.poll(() => output).toBe('ready\n');
    let stopped = false;
    void server.stop().then(() => (stopped = true));
    await expect.poll(() => output).toBe('ready\nend\n');
    await clock.advance(1000);
    await expect.poll(() => output).toBe('ready\nend\nterm\n');
    await clock.advance(1000);
    await server.exited;
    await expect.poll(() => clock.advance(500).then(() => stopped)).toBe(true);
    expect([await server.exited, output]).toEqual([{ code: null, signal: 'SIGKILL' }, 'ready\nend\nterm\n']);
  });

  test('ends its whole tree, and no other server’s', async () => {
    const { launchReady, launch, home } = setUpLauncher();
    const server = await launchReady(process.execPath, [FAMILY]);
    const other = await launch('cat');
    expect(livingIn(home)).toHaveLength(FAMILY_SIZE + 1);
    await server.stop();
    expect(livingIn(home).map(({ pid }) => pid)).toEqual([other.pid]);
  });

  test('is not needed to end what a crashed command left behind', async () => {
    const { launchReady, home } = setUpLauncher();
    const server = await launchReady(process.execPath, [FAMILY]);
    process.kill(server.pid, 'SIGKILL');
    expect(await server.exited).toEqual({ code: null, signal: 'SIGKILL' });
    await expect.poll(() => livingIn(home)).toEqual([]);
  });

  test('spares a stranger that was given the pid of an exited command', async () => {
    const stranger = spawn('cat', { detached: true });
    const exited = spawn('true');
    const tree = new ProcessTree(exited, stranger.pid, undefined, systemClock);
    await tree.exited;
    await tree.stop();
    stranger.stdin.end('alive');
    expect(await text(stranger.stdout)).toBe('alive');
  });

  test('200 servers share one watchdog, and closing leaves nothing', async () => {
    const { launch, launcher } = setUpLauncher();
    await Promise.all(Array.from({ length: 200 }, () => launch('cat')));
    expect(watchdogsOf(process.pid)).toHaveLength(1);
    await launcher.close();
    expect(descendantsOf(process.pid)).toEqual([]);
  });
});

describe.runIf(process.platform === 'linux')('no process outlives the host', () => {
  async function hostWithFamilies() {
    const host = await startSmallHost();
    await host.order('launch', process.execPath, FAMILY);
    await host.order('launch', process.execPath, FAMILY, 'polite');
    const started = [...livingIn(host.home), ...watchdogsOf(host.child.pid)];
    expect(started).toHaveLength(2 * FAMILY_SIZE + 2);
    return { ...host, started };
  }

  test.each([
    ['quitting', (host) => host.order('close').then(() => host.child.stdin.end())],
    ['an exit with no clean-up', (host) => host.order('exit')],
    ['SIGKILL', (host) => host.child.kill('SIGKILL')],
    ['SIGKILL of its group', (host) => process.kill(-host.child.pid, 'SIGKILL')],
    ['Ctrl-C', (host) => process.kill(-host.child.pid, 'SIGINT')],
  ])('after %s, while another host’s servers go on', async (_, end) => {
    const bystander = await setUpLauncher().launch('cat');
    const host = await hostWithFamilies();
    await end(host);
    await expect.poll(() => survivorsOf(host.started)).toEqual([]);
    expect(survivorsOf([bystander])).toHaveLength(1);
  });

  test('even if the watchdog was killed before', async () => {
    const host = await hostWithFamilies();
    const [first] = watchdogsOf(host.child.pid);
    process.kill(first.pid, 'SIGKILL');
    await vi.waitUntil(() => watchdogsOf(host.child.pid).some(({ pid }) => pid !== first.pid), {
      timeout: 20_000,
    });
    host.child.kill('SIGKILL');
    await expect.poll(() => survivorsOf(host.started)).toEqual([]);
  });

  test('without marks, as on macOS, the watchdog follows groups and parents, and skips what it was told to forget', async () => {
    const [watched, forgotten] = [0, 1].map(() =>
      spawn('sh', ['-c', 'setsid sleep 600 & sleep 600 & wait'], { detached: true }),
    );
    const tree = new ProcessTree(forgotten, forgotten.pid, undefined, systemClock);
    onTestFinished(() => tree.stop());
    const sleepers = ({ pid }) => descendantsOf(pid).filter(({ command }) => command.startsWith('sleep'));
    await expect.poll(() => [watched, forgotten].flatMap(sleepers)).toHaveLength(4);
    const [doomed, spared] = [watched, forgotten].map((root) => [root, ...sleepers(root)]);

    const watchdog = new Watchdog(systemClock, undefined, process.env.PATH);
    watchdog.watch(forgotten.pid);
    watchdog.watch(watched.pid);
    watchdog.start();
    watchdog.forget(forgotten.pid);
    await watchdog.close();
    expect([survivorsOf(doomed).length, survivorsOf(spared).length]).toEqual([0, 3]);
    await tree.stop();
    expect(survivorsOf(spared)).toEqual([]);
  });
});
