import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findRuntime, PINNED_VERSION } from '../../electron/cli/find-runtime.mjs';
import { ROOT } from '../support/desktop';
import { emptyFolder, expectDiscoveredServerToBeConfined, PATIENCE, runIn, userOf } from './installed';

async function installInEmptyFolder(source: string) {
  const folder = emptyFolder();
  await runIn(folder, 'npm', 'install', '--prefix=.', source);
  return join(folder, 'node_modules/.bin/talaria');
}

/** Serves `files` by name, as a mirror of Electron's releases does. */
async function mirrorOf(files: Record<string, Buffer>) {
  const server = createServer((request, response) => {
    const file = files[request.url.split('/').at(-1)];
    response.writeHead(file ? 200 : 404).end(file);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return {
    ELECTRON_MIRROR: `http://127.0.0.1:${server.address().port}/`,
    ELECTRON_OVERRIDE_DIST_PATH: '',
    XDG_CACHE_HOME: emptyFolder(),
  };
}

describe('the tarball', () => {
  let packed;
  let talaria;
  beforeAll(async () => {
    const folder = emptyFolder();
    [packed] = JSON.parse(await runIn(ROOT, 'npm', 'pack', '--json', `--pack-destination=${folder}`));
    talaria = await installInEmptyFolder(join(folder, packed.filename));
  });

  test('is small, and holds the licences of what it bundles', () => {
    expect(packed.size).toBeLessThan(3_000_000);
    const licences = (bundle) =>
      readFileSync(join(talaria, `../../talaria/out/${bundle}/THIRD-PARTY-LICENSES.md`), 'utf8');
    expect(licences('main')).toContain('## yaml');
    expect(licences('renderer')).toContain('## react-dom');
    expect(packed.files.map(({ path }) => path)).toContain('docs/config.schema.json');
  });

  test('opens the app and runs the reference servers', () => userOf(talaria).expectAppToOpen());

  test('uses the keyring and writes history', () => userOf(talaria).expectSecretsAndHistoryToLast());

  test('runs a server from the registry in the sandbox', () => expectDiscoveredServerToBeConfined(talaria));

  test('downloads Electron at the first open, and only then', async () => {
    const name = `electron-v${PINNED_VERSION}-linux-${process.arch}.zip`;
    const path = join(emptyFolder(), name);
    await runIn(findRuntime(process.env).folder, 'zip', '-qry0', path, '.');
    const zip = readFileSync(path);
    const sums = `${createHash('sha256').update(zip).digest('hex')} *${name}\n`;
    const mirror = await mirrorOf({ [name]: zip, 'SHASUMS256.txt': Buffer.from(sums) });
    // This zip is not the release whose checksum the installer knows.
    const user = userOf(talaria, { ...mirror, electron_use_remote_checksums: '1' });
    expect(await user.expectAppToOpen()).toContain('Downloading Electron');
    expect(await user.expectAppToOpen()).not.toContain('Downloading Electron');
  });

  test('says why Electron could not be downloaded, keeps none of it, and serves', async () => {
    const mirror = await mirrorOf({});
    const user = userOf(talaria, mirror);
    const { output } = user.start('--port', '0');
    await expect.poll(output, PATIENCE).toMatch(/could not be downloaded \(.*404.*ELECTRON_MIRROR/);
    await user.expectServersToAnswer();
    expect(readdirSync(join(mirror.XDG_CACHE_HOME, 'talaria'))).toEqual([]);
  });
});

describe('the last commit, installed from its git URL', () => {
  let talaria;
  beforeAll(async () => void (talaria = await installInEmptyFolder(`git+${pathToFileURL(ROOT)}`)));

  test('opens the app and runs the reference servers', () => userOf(talaria).expectAppToOpen());

  test('runs a server from the registry in the sandbox', () => expectDiscoveredServerToBeConfined(talaria));
});
