import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { projectOf } from '#core/projects/project-folder';
import { parseServerId, serverId } from '#shared/server-id';

const home = realpathSync(mkdtempSync(join(tmpdir(), 'home-')));
const FILES = [
  '.git/HEAD',
  'shop/.git/HEAD',
  'shop/src/deep/a.ts',
  'shop/site/.talaria.yaml',
  'shop/site/pages/a.md',
  'shop/trees/fix/.git',
  'notes/drafts/a.md',
  'editor/resources.pak',
];
for (const file of FILES) {
  mkdirSync(dirname(join(home, file)), { recursive: true });
  writeFileSync(join(home, file), '');
}
symlinkSync(join(home, 'shop/src'), join(home, 'shortcut'));

test.each([
  ['shop/src/deep', 'shop'],
  ['shop/site/pages', 'shop/site'],
  ['shop/trees/fix', 'shop/trees/fix'],
  ['shortcut', 'shop'],
  ['notes/drafts', 'notes/drafts'],
])('%s is in the project %s, though the home is a repository too', (folder, project) => {
  expect(projectOf(join(home, folder), home)).toBe(join(home, project));
});

test.each([home, dirname(home), '/', join(home, 'editor'), '/Applications/Cursor.app/Contents/MacOS'])(
  '%s is in no project',
  (folder) => expect(projectOf(folder, home)).toBeNull(),
);

test.each([
  ['db', null],
  ['@scope/db', null],
  ['db', '/home/me/a@b/shop'],
  ['db@2', 'C:\\work\\shop'],
])('the id of %s in %s gives both back', (name, project) => {
  expect(parseServerId(serverId(name, project))).toEqual({ name, project });
});
