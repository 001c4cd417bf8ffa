import { mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { placeEntry } from '#core/servers/placement';
import { createFolderGuard } from '#node/processes/distrusted-folder';
import { makeRepository } from '../../support/stream-agent';

const newFolder = () => realpathSync(mkdtempSync(join(tmpdir(), 'd-')));

const lineOf = ([command, ...args]) => ({ command, args });

function surroundingsIn(project, folder, env = {}) {
  const config = { transport: 'stdio', command: 'npx', args: [], env: {}, cwd: null, scope: 'session' };
  const place = { project, session: { folder, env } };
  return placeEntry({ config, unset: [], ambient: {} }, place, env, () => false).surroundings;
}

test.skipIf(process.platform === 'win32')('a project is distrusted also when reached by a link', () => {
  const [shop, link] = [makeRepository('shop'), join(newFolder(), 'link')];
  symlinkSync(shop, link);
  expect(surroundingsIn(shop, link, { PATH: `${link}/src:/usr/bin` })).toEqual({
    project: shop,
    untrustedCode: null,
    distrustsFolder: true,
    inherited: { PATH: '/usr/bin' },
  });
});

test('a folder does not escape distrust by looking like an app’s', () => {
  const [unpacked, plain] = [newFolder(), newFolder()];
  writeFileSync(join(unpacked, 'resources.pak'), '');
  expect([unpacked, plain].map((folder) => surroundingsIn(null, folder).distrustsFolder)).toEqual([
    true,
    false,
  ]);
});

test.each([
  ['python -m server', '1'],
  ['python -Om server --plugin extra.py', '1'],
  ['python -c __import__("server") extra.py', '1'],
  ['./start-server', '1'],
  // A script imports from its own folder, which the variable would forbid too.
  ['python /srv/notes/main.py', undefined],
  ['uv --directory /srv/notes run main.py -m fast', undefined],
])('%s gets PYTHONSAFEPATH=%s', async (line, expected) => {
  const { env } = await createFolderGuard(
    newFolder(),
    '/home/me',
  )({ ...lineOf(line.split(' ')), env: {}, cwd: '/shop' });
  expect(env.PYTHONSAFEPATH).toBe(expected);
});

test.each(['true&&npx server', '(npx server)', '"npx" server'])(
  'npx is found in sh -c %s',
  async (script) => {
    const guard = createFolderGuard(newFolder(), '/home/me');
    expect((await guard({ ...lineOf(['sh', '-c', script]), env: {}, cwd: '/shop' })).cwd).toBe('/home/me');
  },
);
