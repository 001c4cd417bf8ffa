import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { eventually } from '../../support/cli';
import { createUsersMachine, plant, USERS } from '../../support/confined';

const REFUSED = { ok: false };

/** A repository with a workspace, which two confined servers may write. */
async function setUp(user) {
  const { at, probe, serve, own, env } = createUsersMachine(user);
  const inShop = (path = '') => at(`my shop/${path}`);
  plant(at('.gitconfig'), '[user]\nname = Test\nemail = test@example.invalid\n');
  plant(inShop('.gitignore'), 'node_modules\n.env\n');
  plant(inShop('.env.example'), 'A=1\n');
  plant(inShop('package.json'), JSON.stringify({ name: 'shop', workspaces: ['api'] }));
  plant(inShop('api/package.json'), JSON.stringify({ name: 'api', version: '1.0.0' }));
  own();
  function sh(line) {
    const [command, ...args] = [...user.through, 'sh', '-ec', line];
    return execFileSync(command, args, { cwd: inShop(), env, encoding: 'utf8', stdio: 'pipe' });
  }
  sh('git init -q; git add -A; git commit -qm First');
  const sandbox = { write: ['~/my shop', '~/new notes'] };
  const host = await serve({ one: probe(sandbox), two: probe(sandbox) });
  const pidNow = async () => (await host.view('one')).connection.pid;
  return { at, inShop, sh, host, pidNow };
}

describe.each(USERS)("the user's own work, as $who", (user) => {
  test.each(['SIGTERM', 'SIGKILL'])('goes on, and is all that is left after %s', async (signal) => {
    const { at, inShop, sh, host } = await setUp(user);
    expect(sh('git status --porcelain')).toBe('');
    sh('cp .env.example .env; echo B=2 >> api/.env; npm install --offline --no-audit');
    expect(sh('git add -A; git commit -qm Second; git show --name-only --format=')).toBe(
      'package-lock.json\n',
    );
    sh('cd "../new notes"; git init -q; echo text > note; git add note; git commit -qm Note');
    for (const path of ['.env', 'api/.env', 'node_modules/planted'])
      expect.soft(await host.tries('one')('write', inShop(path)), path).toMatchObject(REFUSED);

    await host.stop(signal);
    await eventually(() => {
      expect(readdirSync(at('new notes')).sort()).toEqual(['.git', 'note']);
      expect(readdirSync(inShop('api')).sort()).toEqual(['.env', 'package.json']);
      expect(sh('git status --porcelain --ignored; find . "../new notes" -perm -1000')).toBe(
        '!! .env\n!! api/.env\n!! node_modules/\n',
      );
    });
    expect(readFileSync(inShop('.env'), 'utf8')).toBe('A=1\n');
    expect(existsSync(inShop('.git/commondir'))).toBe(false);
  });

  test('may replace a guarded file, which is then kept from the server again', async () => {
    const { inShop, sh, host, pidNow } = await setUp(user);
    const first = await pidNow();
    plant(inShop('yarn.lock'), '');
    sh('git config a.b c; git clean -fdxq -e yarn.lock');
    await eventually(async () => expect(await pidNow()).not.toBe(first));
    for (const path of ['.git/config', '.npmrc'])
      expect.soft(await host.tries('one')('write', inShop(path)), path).toMatchObject(REFUSED);
    // Yarn 1 fails on a folder of that name.
    expect(statSync(inShop('.npmrc')).isFile()).toBe(true);
    const events = await host.client.call('activity.list', { server: 'one' });
    expect(JSON.stringify(events)).toContain(' was replaced');
  });
});
