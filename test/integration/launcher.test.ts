import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { memoryOfTrees } from '#node/processes/memory';
import { FakeClock } from '../support/fake-clock';
import { setUpLauncher, writeProgram } from '../support/launching';

const REPORT = [
  '-p',
  'JSON.stringify({ env: process.env, cwd: process.cwd(), args: process.argv.slice(1), pid: process.pid })',
];
const failureOf = (launching) =>
  launching.then(
    () => null,
    (error) => error.failure,
  );

describe.skipIf(process.platform === 'win32')('launching', () => {
  test('the environment is exactly the safe variables and the entry’s own', async () => {
    const safe = {
      USER: 'u',
      LANG: 'C',
      LC_ALL: 'C',
      TERM: 'dumb',
      SHELL: '/bin/sh',
      TMPDIR: '/t',
      XDG_A: 'x',
    };
    const { launch, home } = setUpLauncher({
      env: { ...safe, GITHUB_TOKEN: 'secret', NODE_OPTIONS: '--bad', ELECTRON_RUN_AS_NODE: '1' },
      loginShellEnv: async () => ({ PATH: '/login/bin:/usr/bin:/bin', LOGIN_SECRET: 'secret' }),
    });
    const own = { 'odd.name': 'a\nb', USER: 'own' };
    const server = await launch('env', ['-0'], { env: own });
    const expected = { ...safe, ...own, HOME: home, PATH: '/login/bin:/usr/bin:/bin' };
    const given = (await text(server.stdout)).split('\0').filter(Boolean);
    expect(Object.fromEntries(given.map((line) => line.split('=')))).toEqual(expected);
    expect(server.variables).toEqual(Object.keys(expected).sort());
  });

  test('no shell reads the arguments, the pid is the command’s, and it runs in the home', async () => {
    const { launch, home } = setUpLauncher();
    const args = ['$HOME; echo "a b" *', '', '文件'];
    const server = await launch(process.execPath, [...REPORT, ...args]);
    expect(await json(server.stdout)).toMatchObject({ args, pid: server.pid, cwd: home });
  });

  test('a relative cwd starts from the home, and a relative command from the cwd', async () => {
    const { launch, home } = setUpLauncher();
    writeProgram(join(home, 'my project/run'), '#!/bin/sh\npwd; exit 3');
    const server = await launch('./run', [], { cwd: 'my project' });
    expect(await text(server.stdout)).toBe(`${home}/my project\n`);
    expect(await server.exited).toEqual({ code: 3, signal: null });
  });

  test('a missing command or interpreter is named, with the PATH searched', async () => {
    const { launch, home } = setUpLauncher({ loginShellEnv: async () => ({ PATH: '/login/bin' }) });
    expect(await failureOf(launch('no-such-command'))).toMatchObject({
      cause: 'command-not-found',
      evidence: ['PATH=/login/bin:/usr/bin:/bin'],
    });
    const script = writeProgram(join(home, 'script'), '#!/usr/bin/env no-such-runtime\n');
    expect((await failureOf(launch(script))).summary.message).toContain('“no-such-runtime” was not found');
  });

  test.each([
    ['a launcher’s PATH', 'system', 'managed:system', 'tool', 'managed'],
    ['an environment that was activated for this run', 'own:system', 'managed:system', 'tool', 'own'],
    ['a shell’s PATH, in an order of its own', 'system:managed', 'managed:system', 'tool', 'system'],
    ['a command that only the login shell has', 'system', 'managed', 'only-managed', 'managed'],
    ['a full path that is on no PATH', 'system', 'system', '/managed/tool', 'managed'],
  ])('with %s, the right runtime runs', async (_, hostPath, loginPath, command, expected) => {
    const root = mkdtempSync(join(tmpdir(), 'path-'));
    const pathOf = (names) => names.replace(/\w+/g, (name) => join(root, name));
    for (const name of ['system', 'managed', 'own']) {
      writeProgram(join(root, name, 'runtime'), `#!/bin/sh\necho ${name}`);
      for (const tool of ['tool', `only-${name}`])
        writeProgram(join(root, name, tool), '#!/usr/bin/env runtime\n');
    }
    const { launch } = setUpLauncher({
      env: { PATH: `${pathOf(hostPath)}:/usr/bin:/bin` },
      loginShellEnv: async () => ({ PATH: `${pathOf(loginPath)}:/usr/bin:/bin` }),
    });
    const server = await launch(command.startsWith('/') ? root + command : command);
    expect(await text(server.stdout)).toBe(`${expected}\n`);
  });

  test('other obstacles have causes of their own, which quote no value', async () => {
    const { launch, home } = setUpLauncher();
    const plain = writeProgram(join(home, 'plain'), '', 0o644);
    mkdirSync(join(home, 'folder'));
    const failures = await Promise.all(
      [
        launch('cat', [], { cwd: '/no/such/folder' }),
        launch('cat', [], { cwd: plain }),
        launch(plain),
        launch('./folder'),
        launch('cat', ['x'.repeat(4e6)]),
        launch('cat', [], { env: { TOKEN: 'hunter2\0' } }),
      ].map(failureOf),
    );
    expect(failures.map(({ cause }) => cause)).toEqual([
      ...Array(2).fill('folder-not-found'),
      ...Array(4).fill('cannot-launch'),
    ]);
    expect(JSON.stringify(failures)).not.toContain('hunter2');
  });

  test('a slow profile holds up for long only the commands that need its PATH', async () => {
    const clock = new FakeClock();
    let answer;
    const { launch, home } = setUpLauncher({
      clock,
      loginShellEnv: () => new Promise((resolve) => (answer = resolve)),
    });
    writeProgram(join(home, 'bin/late'), '#!/bin/sh\necho late');
    expect(await text((await launch('echo', ['own'], { env: { PATH: '/bin' } })).stdout)).toBe('own\n');
    expect(answer).toBeUndefined();

    const [early, late] = [launch('cat'), launch('late')];
    await expect.poll(() => answer).toBeDefined();
    await clock.advance(2000);
    await (await early).stop();
    answer({ PATH: join(home, 'bin') });
    expect(await text((await late).stdout)).toBe('late\n');
  });

  test('a launch that close overtakes starts nothing', async () => {
    const { launch, launcher } = setUpLauncher();
    const outcome = failureOf(launch('cat'));
    await launcher.close();
    expect(await outcome).toMatchObject({ cause: 'cannot-launch' });
  });

  test.runIf(process.platform === 'linux')(
    'a tree’s memory includes a descendant that left the family',
    async () => {
      const { launchReady } = setUpLauncher();
      const hog = 'globalThis.kept = Buffer.alloc(1e8, 1); console.log(); setInterval(() => {}, 1e3)';
      const large = await launchReady('sh', [
        '-c',
        '(setsid "$0" -e "$1" &); exec cat',
        process.execPath,
        hog,
      ]);
      const small = await launchReady('sh', ['-c', 'echo; exec cat']);
      const memory = await memoryOfTrees([large.pid, small.pid, 2 ** 30]);
      expect(memory.size).toBe(2);
      expect(memory.get(large.pid)).toBeGreaterThan(1e8);
      expect(memory.get(small.pid)).toBeGreaterThan(0);
      expect(memory.get(small.pid)).toBeLessThan(1e7);
    },
  );
});
