import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { readPlainEntry } from '#core/config/entry';
import { isOwnGateway } from '#core/config/own-gateway';
import { findInstallation, lastingPath } from '#node/install/installation';
import { ownCommand } from '#node/install/own-command';

const AS_NODE = { ELECTRON_RUN_AS_NODE: '1' };
const electron = { versions: { electron: '45.0.0' }, platform: 'linux', env: {} };
const MOUNT = '/tmp/.mount_Tal1x';

test.each([
  [
    'an npm package on its Node',
    { ...electron, versions: {}, execPath: '/n/node' },
    '/lib/talaria',
    { command: '/n/node', args: ['/lib/talaria/out/main/cli.js'], env: {} },
  ],
  [
    "an npm package's app on the Node that opened it",
    { ...electron, execPath: '/cache/electron', env: { TALARIA_NODE: '/n/node' } },
    '/lib/talaria',
    { command: '/n/node', args: ['/lib/talaria/out/main/cli.js'], env: {} },
  ],
  [
    'an app that was opened directly on the Node of its PATH, which outlasts that Electron',
    { ...electron, execPath: '/cache/electron-45/electron', env: { PATH: dirname(process.execPath) } },
    '/lib/talaria',
    { command: lastingPath(process.execPath), args: ['/lib/talaria/out/main/cli.js'], env: {} },
  ],
  [
    'an app that finds no Node on its own Node',
    { ...electron, execPath: '/cache/electron', env: { PATH: '/nonexistent' } },
    '/lib/talaria',
    { command: '/cache/electron', args: ['/lib/talaria/out/main/cli.js'], env: AS_NODE },
  ],
  [
    'an AppImage by the image, not by its mount',
    {
      ...electron,
      execPath: `${MOUNT}/talaria-app`,
      env: { APPIMAGE: '/a/Talaria.AppImage', APPDIR: MOUNT },
    },
    `${MOUNT}/resources/app.asar`,
    { command: '/a/Talaria.AppImage', args: [], env: {} },
  ],
  [
    'a Linux package by its launcher, even from an editor that is an AppImage',
    {
      ...electron,
      execPath: '/opt/Talaria/talaria-app',
      env: { APPIMAGE: '/a/Editor.AppImage', APPDIR: MOUNT },
    },
    '/opt/Talaria/resources/app.asar',
    { command: '/opt/Talaria/talaria', args: [], env: {} },
  ],
  [
    'a macOS app by its launcher',
    { ...electron, platform: 'darwin', execPath: '/Applications/Talaria.app/Contents/MacOS/Talaria' },
    '/Applications/Talaria.app/Contents/Resources/app.asar',
    { command: '/Applications/Talaria.app/Contents/Resources/bin/talaria', args: [], env: {} },
  ],
  [
    'a Windows app by its executable',
    { ...electron, platform: 'win32', execPath: '/Talaria/Talaria.exe' },
    '/Talaria/resources/app.asar',
    { command: '/Talaria/Talaria.exe', args: ['/Talaria/resources/app.asar/out/main/cli.js'], env: AS_NODE },
  ],
])('other apps run %s', (_name, facts, folder, expected) => {
  const launch = ownCommand(facts, findInstallation(facts, folder));
  expect(launch).toEqual(expected);
  const { config } = readPlainEntry('talaria', { ...launch, args: [...launch.args, 'stdio'] });
  expect(isOwnGateway(config, []), 'Talaria knows the entry for its own').toBe(true);
});

test('Node is named by a link that outlasts its upgrades, but never by a link to another Node', () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'node-')));
  const [ours, other, link, missing] = ['22.1', '18.0', 'node', 'gone'].map((name) => join(folder, name));
  for (const file of [ours, other]) writeFileSync(file, '');
  symlinkSync(ours, link);
  expect(lastingPath(ours, [missing, link])).toBe(link);
  expect(lastingPath(other, [missing, link])).toBe(other);
});

test('a Node in Homebrew’s cellar is named by the link that has no version in it', () => {
  const brew = realpathSync(mkdtempSync(join(tmpdir(), 'brew-')));
  const keg = join(brew, 'Cellar/node@22/22.1.0');
  for (const folder of [keg, join(brew, 'opt')]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(keg, 'node'), '');
  symlinkSync(keg, join(brew, 'opt/node@22'));
  expect(lastingPath(join(keg, 'node'), [])).toBe(join(brew, 'opt/node@22/node'));
});
