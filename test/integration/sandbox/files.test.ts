import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createUsersMachine, git, plant, USERS } from '../../support/confined';
import { filesystemServer, memoryServer } from '../../support/servers';

const DONE = { ok: true };
const REFUSED = { ok: false };
const COMMIT = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'Inside'];
const treeOf = (folder) => readdirSync(folder, { recursive: true }).sort();

describe.each(USERS)('as $who', (user) => {
  test('a server reads and writes what its rules give it, and nothing else', async () => {
    const { at, probe, serve, home, hermesHome, configPath } = createUsersMachine(user);
    const key = plant(at('.ssh/id_test'), 'planted key');
    const secrets = [
      key,
      plant(join(hermesHome, '.env'), 'A=planted'),
      plant(join(home, 'planted')),
      configPath,
    ];
    plant(at('notes/today'), 'a note');
    plant(at('elsewhere/real/file'), 'linked');
    plant(at('other/file'));
    mkdirSync(at('out'));
    symlinkSync('elsewhere/real', at('linked'));
    symlinkSync(key, at('notes/link'));
    const args = ['', 'a b', `'"`, '$HOME', '`id`', '$(id)', '!x', '*', 'a\nb', '\\', '--', '中文'];
    const env = { 'odd.name': 'kept', LD_LIBRARY_PATH: '/nowhere', NODE_OPTIONS: '--no-warnings' };
    const rules = { read: ['~/notes', '~/not-there'], write: ['~/out', '~/linked', '~/notes/drafts'] };
    const host = await serve({ boxed: probe(rules, { args, env }), other: probe(true), free: probe(false) });
    const [boxed, other, free] = ['boxed', 'other', 'free'].map(host.tries);

    const { value: self } = await boxed('self');
    expect(self).toMatchObject({ args, uid: user.uid, cwd: self.env.HOME, env: { 'odd.name': 'kept' } });
    expect(self.env).toMatchObject({
      LD_LIBRARY_PATH: '/nowhere',
      NODE_OPTIONS: expect.stringMatching(/ --no-warnings$/),
    });
    // The loader would obey it in bubblewrap too, which runs outside.
    const { pid } = (await host.view('boxed')).connection;
    expect(readFileSync(`/proc/${pid}/environ`, 'utf8')).not.toContain('LD_LIBRARY_PATH');

    for (const [index, secret] of secrets.entries()) {
      symlinkSync(secret, at(`out/link-${index}`));
      const ways = [
        secret,
        at(`out/link-${index}`),
        `/proc/self/root${secret}`,
        `/proc/${host.pid}/root${secret}`,
      ];
      for (const way of ways) {
        expect.soft(await free('read', way), way).toMatchObject(DONE);
        expect.soft(await boxed('read', way), way).toMatchObject(REFUSED);
      }
      expect.soft(await boxed('read', `/proc/1/root${secret}`)).toMatchObject(REFUSED);
    }
    expect(await boxed('read', at('notes/link'))).toMatchObject(REFUSED);
    expect((await boxed('list', home)).value).toEqual(['sandbox']);

    for (const path of [
      at('notes/today'),
      at('other/file'),
      at('.bashrc'),
      join(home, 'new'),
      configPath + '.new',
    ]) {
      const before = existsSync(path) && readFileSync(path, 'utf8');
      await boxed('write', path);
      expect.soft(existsSync(path) && readFileSync(path, 'utf8'), path).toBe(before);
      expect.soft(await free('write', path, 'a note'), path).toMatchObject(DONE);
    }
    // A write that is not kept must not seem to succeed.
    for (const path of [at('lost'), join(home, 'lost'), '/lost'])
      expect.soft(await boxed('write', path), path).toMatchObject(REFUSED);
    for (const path of [
      '/etc',
      '/usr/bin',
      '/proc/sys/kernel/core_pattern',
      '/proc/sysrq-trigger',
      '/sys/kernel',
    ])
      expect.soft(await boxed('mayWrite', path), path).toMatchObject(REFUSED);

    expect(await boxed('read', at('notes/today'))).toEqual({ ok: true, value: 'a note' });
    expect(await boxed('read', join(self.env.HOME, 'notes/today'))).toEqual({ ok: true, value: 'a note' });
    for (const path of ['out/a/b', 'linked/new', 'notes/drafts/new']) {
      expect(await boxed('write', at(path))).toMatchObject(DONE);
      expect(readFileSync(at(path), 'utf8')).toBe('planted');
    }

    const [lasting, passing] = [join(self.env.HOME, '.config/mine'), join(self.env.TMPDIR, 'of-the-probe')];
    for (const path of [lasting, passing]) {
      expect(await boxed('write', path)).toMatchObject(DONE);
      expect(await other('read', path)).toMatchObject(REFUSED);
    }
    expect(existsSync(passing)).toBe(false);
    await host.stop();
    const again = (await serve({ boxed: probe(true) })).tries('boxed');
    expect([(await again('read', lasting)).ok, (await again('read', passing)).ok]).toEqual([true, false]);
  });

  test('it plants nothing that would run outside, and leaves nothing behind', async () => {
    const { at, probe, serve } = createUsersMachine(user);
    for (const root of [at('kept'), at('open')]) {
      git(join(root, 'shop'), 'init', '-q');
      git(join(root, 'shop'), 'config', 'core.hooksPath', 'scripts/hooks');
      git(join(root, 'shop/vendor/inner'), 'init', '-q');
      rmSync(join(root, 'shop/vendor/inner/.git/hooks'), { recursive: true });
      for (const file of [
        '.npmrc',
        '.bashrc',
        'web/.env',
        'web/node_modules/a/index.js',
        'scripts/run',
        'packages/api/package.json',
      ])
        plant(join(root, 'shop', file));
      mkdirSync(join(root, 'plain'));
    }
    const before = treeOf(at('kept'));
    const rules = { write: ['~/kept/shop', '~/kept/plain'] };
    const host = await serve({ boxed: probe(rules), free: probe(false) });
    const [boxed, free] = ['boxed', 'free'].map(host.tries);

    const inShop = [
      ...['.git/hooks/pre-commit', '.git/config', '.git/commondir', 'scripts/hooks/pre-push'],
      ...['vendor/inner/.git/hooks/pre-commit', 'vendor/inner/.git/config', '.npmrc', '.bashrc', 'web/.env'],
      ...[
        'web/node_modules/a/index.js',
        '.env',
        '.envrc',
        '.talaria.yaml',
        'node_modules/.bin/node',
        '.mcp.json',
      ],
      ...['.talaria.yaml', '.env', '.claude/settings.json'].map((name) => `vendor/inner/${name}`),
      ...['.npmrc', '.env', 'node_modules/.bin/node'].map((name) => `packages/api/${name}`),
      ...['.claude/settings.json', '.cursor/mcp.json', '.vscode/tasks.json', '.codex/config.toml'],
    ];
    const tries = [
      ...[...inShop.map((path) => `shop/${path}`), 'plain/.git/hooks/post-checkout', 'plain/.npmrc'].map(
        (path) => ['write', path],
      ),
      ['link', 'shop/.git/config', 'shop/config-by-another-name'],
      ['remove', 'shop/.npmrc'],
      ['remove', 'shop/.env'],
      ['rename', 'shop/.git', 'shop/git-aside'],
      ['rename', 'shop/vendor', 'shop/vendor-aside'],
    ];
    for (const [action, ...paths] of tries) {
      const inside = (root) => paths.map((path) => at(`${root}/${path}`));
      expect.soft(await boxed(action, ...inside('kept')), `${action} ${paths}`).toMatchObject(REFUSED);
      expect.soft(await free(action, ...inside('open')), `${action} ${paths}`).toMatchObject(DONE);
    }

    const [loose, moved] = [at('kept/shop/loose'), at('kept/shop/web/moved')];
    for (const step of [
      ['write', loose],
      ['rename', loose, moved],
      ['remove', moved],
    ])
      expect(await boxed(...step)).toMatchObject(DONE);
    expect(git(at('kept/shop'), 'status', '--porcelain')).not.toMatch(
      /\?\? (\.env|\.talaria|\.mcp|node_modules)/,
    );
    await host.stop();
    expect(treeOf(at('kept'))).toEqual(before);
  });

  test("a project's instance reads its folder, and commits in a worktree", async () => {
    const { at, probe, serve, run, home } = createUsersMachine(user);
    git(at('shop'), 'init', '-q');
    git(at('shop'), 'commit', '-qm', 'First', '--allow-empty');
    git(at('shop'), 'config', 'core.hooksPath', 'scripts/hooks');
    git(at('shop'), 'worktree', 'add', '-q', at('branch'));
    const [source, inMain] = [plant(at('branch/source'), 'text'), plant(at('shop/private'))];
    await serve({
      reader: probe(true, { scope: 'project' }),
      writer: probe({ write: ['${workspaceFolder}'] }, { scope: 'project' }),
    });
    async function inBranch(server, action, ...args) {
      const words = ['--json', 'call', `mcp_${server}_try`, JSON.stringify({ action, args })];
      const { stdout } = await run(words, '', at('branch'));
      return JSON.parse(JSON.parse(stdout).content[0].text);
    }
    expect(await inBranch('reader', 'read', source)).toEqual({ ok: true, value: 'text' });
    expect(await inBranch('reader', 'write', source)).toMatchObject(REFUSED);
    expect(await inBranch('writer', 'read', inMain)).toMatchObject(REFUSED);
    expect(await inBranch('writer', 'run', 'git', 'add', '-A')).toMatchObject(DONE);
    expect(await inBranch('writer', 'run', 'git', ...COMMIT)).toMatchObject(DONE);
    expect(git(at('branch'), 'show', '--name-only', '--format=%s')).toBe('Inside\n\nsource\n');
    for (const path of [
      'branch/.git',
      'branch/scripts/hooks/pre-push',
      'shop/.git/hooks/pre-push',
      'shop/.git/worktrees/branch/commondir',
    ])
      expect.soft(await inBranch('writer', 'write', at(path)), path).toMatchObject(REFUSED);
    expect(readdirSync(join(home, 'sandbox/homes'))).toHaveLength(2);
  });

  test('the filesystem and memory servers work in it', async () => {
    const { at, serve } = createUsersMachine(user);
    plant(at('notes/today'), 'a note');
    const sandbox = { write: ['~/notes'] };
    const { call } = await serve({
      files: filesystemServer(at('notes'), { sandbox }),
      memory: memoryServer(at('notes/graph.jsonl'), { sandbox }),
    });
    expect(await call('mcp_files_read_text_file', { path: at('notes/today') })).toBe('a note');
    await call('mcp_files_write_file', { path: at('notes/today'), content: 'another' });
    expect(readFileSync(at('notes/today'), 'utf8')).toBe('another');
    await call('mcp_memory_create_entities', {
      entities: [{ name: 'Ibis', entityType: 'bird', observations: [] }],
    });
    expect(readFileSync(at('notes/graph.jsonl'), 'utf8')).toContain('Ibis');
  });

  test('a runtime under the home comes along, without what lies beside it', async () => {
    const { at, probe, serve, env } = createUsersMachine(user);
    const node = realpathSync(process.execPath);
    const runs = (library) => `#!/bin/sh\n. ${plant(at(library), `NODE=${node}`)}\nexec "$NODE" "$@"\n`;
    const nvm = plant(
      at('.nvm/versions/node/v20/bin/node-of-nvm'),
      runs('.nvm/versions/node/v20/lib/part'),
      0o755,
    );
    const shim = plant(at('.pyenv/shims/python'), runs('.pyenv/libexec/part'), 0o755);
    plant(
      at('.local/share/uv/python/3.13.1/bin/python'),
      runs('.local/share/uv/python/3.13.1/lib/part'),
      0o755,
    );
    symlinkSync('3.13.1', at('.local/share/uv/python/3.13'));
    mkdirSync(at('tool/venv/bin'), { recursive: true });
    symlinkSync(at('.local/share/uv/python/3.13/bin/python'), at('tool/venv/bin/python'));
    env.PATH += `:${at('.nvm/versions/node/v20/bin')}`;
    const beside = [
      plant(at('.nvm/versions/node/v20/etc/npmrc')),
      plant(at('tool/secret')),
      plant(at('servers/secret')),
    ];
    const commands = { nvm: 'node-of-nvm', pyenv: shim, uv: at('tool/venv/bin/python') };
    const host = await serve(
      Object.fromEntries(Object.entries(commands).map(([name, command]) => [name, probe(true, { command })])),
    );
    for (const name of Object.keys(commands)) {
      expect(await host.tries(name)('self')).toMatchObject(DONE);
      for (const path of beside)
        expect.soft(await host.tries(name)('read', path), path).toMatchObject(REFUSED);
    }
    expect(await host.tries('nvm')('write', nvm)).toMatchObject(REFUSED);
  });
});
