import { expect, test } from 'vitest';
import { findRuntime } from '../../../electron/cli/find-runtime.mjs';
import { allowDetachedHost, bridgeCommand, rawBridge, runningHost, signalHost } from '../../support/bridge';
import { appHome, launchApp, launchElectron } from '../../support/desktop';
import { untilServersAre } from '../../support/desktop-command';
import { serverRow, shows } from '../../support/panel';
import { fixture } from '../../support/servers';

function homeWithoutHost() {
  const env = { ELECTRON_OVERRIDE_DIST_PATH: findRuntime(process.env).folder };
  const home = appHome({ config: { mcp_servers: { notes: fixture() } }, env });
  allowDetachedHost(home.env.TALARIA_HOME);
  return home;
}

async function openBridge({ env }) {
  const bridge = rawBridge(bridgeCommand(env));
  await bridge.initialize();
  return bridge;
}

const echo = async (bridge) => (await bridge.call('mcp_notes_echo', { text: 'hi' })).content[0].text;

test('a bare bridge before the app leads to one host, and the app takes over with the bridge still working', async () => {
  const home = homeWithoutHost();
  const bridge = await openBridge(home);
  expect((await runningHost(home.env.TALARIA_HOME)).desktop).toBe(false);
  bridge.send({ id: 1, method: 'tools/call', params: { name: 'mcp_notes_sleep', arguments: { ms: 4000 } } });

  const { page, electron } = await launchApp({ home });
  expect((await bridge.answerTo(1)).result.content[0].text).toBe('slept 4000');
  await shows(serverRow(page, 'notes'), 'Connected');
  expect(await echo(bridge)).toBe('hi');
  expect((await runningHost(home.env.TALARIA_HOME)).pid).toBe(electron.process().pid);

  await electron.close();
  expect(await echo(bridge)).toContain('Talaria was quit');
});

test('once the app has run, a bare bridge starts the app rather than a windowless host', async () => {
  const home = homeWithoutHost();
  const { electron } = await launchElectron({ home, args: ['--hidden'] });
  await untilServersAre(home, 'connected');
  await electron.close();

  expect(await echo(await openBridge(home))).toBe('hi');
  expect((await runningHost(home.env.TALARIA_HOME)).desktop).toBe(true);
  await signalHost(home.env.TALARIA_HOME, 'SIGTERM');
});
