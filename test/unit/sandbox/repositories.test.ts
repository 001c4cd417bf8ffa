import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { RetryBudget } from '#core/servers/retry-budget';
import { Repositories } from '#node/sandbox/repositories';
import { folderWith } from '../../support/config-folder';

const USUAL = ['.git/hooks', '.git/config', '.git/modules', '.git/commondir'];

async function keptWith(files: Record<string, string>, env = process.env) {
  const userHome = folderWith({ 'shop/.git/config': '', ...files });
  const kept = await new Repositories({ home: '/nowhere', userHome, env }).keptOf(
    join(userHome, 'shop/.git'),
  );
  return kept.map((path) => relative(join(userHome, 'shop'), path));
}

describe.runIf(process.platform !== 'win32')('what is kept of a repository', () => {
  test.each([
    '[core]\n\thooksPath = my hooks\n',
    '[core] hookspath=my hooks',
    '[core]\n\thooksPath = my hooks ; shared with the team\n',
    '\uFEFF[Core]\r\n\thooksPath = "my hooks" # shared\r\n',
    '[core]\n\thooksPath = ~/shop/my hooks\n[difftool "x"]\n\tpath = src\n',
  ])('has the hooks that %j names', async (config) => {
    expect(await keptWith({ 'shop/.git/config': config })).toEqual([...USUAL, 'my hooks']);
  });

  test("has what included files name, and the user's own settings", async () => {
    const kept = await keptWith({
      '.gitconfig': '[core]\nhooksPath = of-the-user\n',
      'shop/.git/config': '[includeIf "onbranch:main"]\npath = ../team/git\n',
      'shop/team/git': '[include]\npath = git\npath = missing\n[core]\nhooksPath = of-the-team\n',
    });
    expect(new Set(kept)).toEqual(
      new Set([...USUAL, 'of-the-user', 'of-the-team', 'team/git', 'team/missing']),
    );
  });

  test.each(['[core]\nbare = yes\n', '[core]\nbare\n', '[core\n'])(
    'is all of it under %j',
    async (config) => {
      expect(await keptWith({ 'shop/.git/config': config })).toEqual(['.git']);
    },
  );

  test('is all of it where there is no Git to read its settings', async () => {
    expect(await keptWith({}, { PATH: '/nowhere' })).toEqual(['.git']);
  });
});

test('a sandbox that is made anew uses up no retry', () => {
  const budget = new RetryBudget();
  for (let count = 0; count < 10; count++) expect(budget.take('sandbox-outdated').waitMs).toBe(1000);
  expect(budget.take('exited')).toMatchObject({ number: 1 });
});
