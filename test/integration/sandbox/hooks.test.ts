import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { eventually } from '../../support/cli';
import { createUsersMachine, git, plant, USERS } from '../../support/confined';

const DONE = { ok: true };
const REFUSED = { ok: false };

describe.each(USERS)('as $who', (user) => {
  test('a hook is kept where it is a link, or where its repository is out of reach', async () => {
    const { at, probe, serve } = createUsersMachine(user);
    for (const name of ['file', 'folder', 'large', 'main']) git(at(name), 'init', '-q');
    plant(at('file/scripts/check'));
    symlinkSync('../../scripts/check', at('file/.git/hooks/pre-commit'));
    symlinkSync('../../scripts/gone', at('file/.git/hooks/pre-push'));
    rmSync(at('folder/.git/hooks'), { recursive: true });
    mkdirSync(at('folder/hooks'));
    symlinkSync('../hooks', at('folder/.git/hooks'));
    git(at('large'), 'config', 'core.hooksPath', 'web/hooks');
    git(at('main'), 'commit', '-qm', 'First', '--allow-empty');
    git(at('main'), 'config', 'core.hooksPath', 'hooks');
    git(at('main'), 'worktree', 'add', '-q', at('branches/one'));
    plant(at('.gitconfig'), '[core]\nhooksPath = ~/tools/hooks\n[include]\npath = tools/git\n');
    const folders = ['file', 'folder', 'large/web', 'branches'];
    const host = await serve({
      boxed: probe({ write: folders.map((folder) => `~/${folder}`) }),
      tools: probe({ write: ['~/tools'] }),
      free: probe(false),
    });
    const [boxed, tools, free] = ['boxed', 'tools', 'free'].map(host.tries);

    for (const folder of folders) expect(await boxed('write', at(`${folder}/note`))).toMatchObject(DONE);
    expect(await tools('write', at('tools/note'))).toMatchObject(DONE);
    // Git would stop at a folder in the place of a hook, or of a file that its settings include.
    expect(existsSync(at('file/scripts/gone'))).toBe(false);
    expect(git(at('file'), '-c', `include.path=${at('.gitconfig')}`, 'status', '-s')).toContain('note');
    const tries = [
      [boxed, 'write', 'file/scripts/check'],
      [boxed, 'write', 'file/.git/modules/library/config'],
      [boxed, 'write', 'folder/hooks/pre-commit'],
      [boxed, 'write', 'large/web/hooks/pre-commit'],
      [boxed, 'write', 'branches/one/hooks/pre-commit'],
      [tools, 'write', 'tools/hooks/pre-commit'],
      [tools, 'write', 'tools/git'],
      [boxed, 'remove', 'folder/.git/hooks'],
    ];
    for (const [server, action, path] of tries)
      expect.soft(await server(action, at(path)), path).toMatchObject(REFUSED);
    for (const [, action, path] of tries.slice(0, -1))
      expect.soft(await free(action, at(path)), path).toMatchObject(DONE);
  });

  test("the user's start-up files are kept where a link or a variable has moved them", async () => {
    const { at, probe, serve, env } = createUsersMachine(user);
    Object.assign(env, { XDG_DATA_HOME: at('moved/data'), ZDOTDIR: at('moved/zsh') });
    mkdirSync(at('dotfiles/config/systemd/user'), { recursive: true });
    symlinkSync('dotfiles/config', at('.config'));
    for (const folder of ['data', 'zsh']) mkdirSync(at(`moved/${folder}`), { recursive: true });
    const host = await serve({
      units: probe({ write: ['~/.config/systemd/user'] }),
      boxed: probe({ write: ['~/moved'] }),
    });
    expect.soft(JSON.stringify((await host.view('units')).status)).toContain('would run outside');
    expect(await host.tries('boxed')('write', at('moved/data/note'))).toMatchObject(DONE);
    for (const path of ['moved/data/applications/editor.desktop', 'moved/zsh/.zshenv'])
      expect.soft(await host.tries('boxed')('write', at(path)), path).toMatchObject(REFUSED);
  });

  test('a guarded link cannot be written through, and replacing it is recorded', async () => {
    const { at, probe, serve } = createUsersMachine(user);
    const [variables, link] = [plant(at('shop/settings/variables')), at('shop/.env')];
    symlinkSync(variables, link);
    const host = await serve({ boxed: probe({ write: ['~/shop'] }) });
    const pidNow = async () => (await host.view('boxed')).connection.pid;
    const first = await pidNow();
    expect(await host.tries('boxed')('write', link)).toMatchObject(REFUSED);
    expect(readFileSync(variables, 'utf8')).toBe('as it was');

    // The server may be stopped before it has answered.
    await host.tries('boxed')('remove', link).catch(String);
    await eventually(async () => expect(await pidNow()).not.toBe(first));
    expect(await host.tries('boxed')('remove', link)).toMatchObject(REFUSED);
    const events = await host.client.call('activity.list', { server: 'boxed' });
    expect(JSON.stringify(events)).toContain(`${link} was replaced`);
  });
});
