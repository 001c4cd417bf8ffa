import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { carriable, carryOver, dataIn, digestsIn, filesIn } from '#core/launch/store/data-files';

function write(root, files, second = 1000) {
  for (const [path, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), text);
    fs.utimesSync(join(root, path), second, second);
  }
}
const newFolder = () => fs.mkdtempSync(join(tmpdir(), 'package-'));
const contents = async (root) =>
  Object.fromEntries(
    [...(await filesIn(root)).files.keys()].map((path) => [path, fs.readFileSync(join(root, path), 'utf8')]),
  );

async function unpacked(files) {
  const root = newFolder();
  write(root, files);
  return { root, shipped: await digestsIn(root) };
}

async function carry(from, to, isShared) {
  const aside = newFolder();
  await carryOver(carriable(await dataIn(from)), to, aside, isShared);
  return contents(aside);
}

test('added and changed files are carried, and neither code nor links nor what it came with', async () => {
  const from = await unpacked({ 'index.js': 'one', 'seed.json': '[]', 'README.md': 'one' });
  const to = await unpacked({ 'index.js': 'two', 'seed.json': '[]', 'README.md': 'two' });
  write(from.root, {
    'seed.json': '[1]',
    'data/db': 'rows',
    'index.js': 'planted',
    'lib/package.json': '{}',
  });
  write(from.root, { 'node_modules/planted/data': 'x' });
  fs.symlinkSync(join(to.root, 'index.js'), join(from.root, 'link'));

  await carry(from, to, false);
  expect(await contents(to.root)).toEqual({
    'index.js': 'two',
    'seed.json': '[1]',
    'README.md': 'two',
    'data/db': 'rows',
  });
});

test('what lay in the target is set aside whole, however new, and a link there is not written through', async () => {
  const [from, to, outside] = [await unpacked({}), await unpacked({}), newFolder()];
  write(from.root, { db: 'real', 'data/notes': 'milk' });
  write(to.root, { db: 'from a trial', 'db-wal': 'stale' }, 2000);
  fs.symlinkSync(outside, join(to.root, 'data'));

  expect(await carry(from, to, false)).toEqual({ db: 'from a trial', 'db-wal': 'stale' });
  expect(await contents(to.root)).toEqual({ db: 'real', 'data/notes': 'milk' });
  expect(fs.readdirSync(outside)).toEqual([]);
});

test('where another server uses the target, its newer files stay', async () => {
  const [from, to] = [await unpacked({}), await unpacked({})];
  write(from.root, { work: 'old' });
  write(from.root, { home: 'new' }, 3000);
  write(to.root, { work: 'new', home: 'old' }, 2000);

  expect(await carry(from, to, true)).toEqual({ home: 'old' });
  expect(await contents(to.root)).toEqual({ work: 'new', home: 'new' });
});
