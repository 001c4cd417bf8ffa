import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { appHome, launchApp, launchElectron } from '../../support/desktop';
import { runningServers, startCommand, untilServersAre } from '../../support/desktop-command';
import { descendantsOf, survivorsOf } from '../../support/process-table';
import { fixture } from '../../support/servers';

const config = { mcp_servers: { notes: fixture() } };

describe.runIf(process.platform === 'linux')(
  'nothing outlives the app, not even a grandchild that ignores SIGTERM',
  () => {
    const stubborn = fixture({ grandchild: true, ignoreSigterm: true, ignoreStdinEnd: true });

    test.each([
      ['SIGTERM to the app', ({ app }) => process.kill(app, 'SIGTERM'), 0],
      ['SIGKILL to the app', ({ app }) => process.kill(app, 'SIGKILL'), 1],
      ['SIGTERM to the command', ({ command }) => process.kill(command, 'SIGTERM'), 0],
      ['SIGKILL to the command', ({ command }) => process.kill(command, 'SIGKILL'), null],
      ['Ctrl+C in the terminal', ({ command }) => process.kill(-command, 'SIGINT'), 0],
    ])('after %s', async (_, end, exitCode) => {
      const home = appHome({ config: { mcp_servers: { stubborn } } });
      const { child, exited } = startCommand(home, '--port=0');
      await untilServersAre(home, 'connected');
      const tree = descendantsOf(child.pid);
      expect(survivorsOf(tree).join()).toContain("process.on('SIGTERM'");

      end({ command: child.pid, app: tree[0].pid });
      await expect.poll(() => survivorsOf(tree)).toEqual([]);
      expect(await exited).toBe(exitCode);
    });
  },
);

test('the app takes over from a windowless host', async () => {
  const home = appHome({ config });
  const serve = startCommand(home, 'serve', '--port=0');
  await untilServersAre(home, 'connected');

  const { call } = await launchApp({ home });
  expect(await serve.exited).toBe(0);
  await untilServersAre(home, 'connected');
  expect((await call('state.snapshot')).slices.host.desktop).toBe(true);
});

test('waking from sleep tries a failed server again', async () => {
  const home = appHome({ config: { mcp_servers: { late: { command: 'talaria-test-no-such-command' } } } });
  const { electron, call } = await launchApp({ home });
  await untilServersAre(home, 'failed');
  const changes = async () => (await call('activity.list', { kinds: ['state'] })).length;
  const before = await changes();
  await electron.evaluate(({ powerMonitor }) => powerMonitor.emit('resume'));
  await expect.poll(changes).toBeGreaterThan(before);
});

test('a demo leaves no folder behind', async () => {
  const home = appHome();
  // With no PATH to find `npx` on, the samples fetch nothing.
  Object.assign(home.env, { TMPDIR: home.folder, PATH: home.folder, SHELL: '/bin/false' });
  const { electron, call } = await launchApp({ home, args: ['--demo'] });
  expect((await call('state.snapshot')).slices.host.home).toContain(join(home.folder, 'talaria-demo-'));
  await electron.close();
  expect(readdirSync(home.folder).filter((name) => name.startsWith('talaria'))).toEqual([]);
});

describe.runIf(process.platform === 'linux')(
  'the command says why it cannot open the app, and serves',
  () => {
    test.each([
      ['no display', { DISPLAY: '' }, 'There is no display'],
      ['no runtime', { ELECTRON_OVERRIDE_DIST_PATH: '/nonexistent' }, 'Electron was not found'],
      ['a display that is not one', { DISPLAY: 'nonsense' }, 'Electron could not start'],
    ])('with %s', async (_, env, reason) => {
      const home = appHome({ config, env });
      const command = startCommand(home, '--port=0');
      await untilServersAre(home, 'connected');
      expect(command.output()).toContain(reason);
    });
  },
);

test('the app opens from a terminal that has ELECTRON_RUN_AS_NODE set', async () => {
  const { electron, home } = await launchElectron({ config, args: ['--hidden'] });
  await expect.poll(() => runningServers(home)).toHaveLength(1);
  const opened = electron.waitForEvent('window');
  expect(await startCommand({ ...home, env: { ...home.env, ELECTRON_RUN_AS_NODE: '1' } }).exited).toBe(0);
  await opened;
});
