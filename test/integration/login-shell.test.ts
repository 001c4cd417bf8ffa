import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createLoginShellEnv } from '#node/processes/login-shell';
import { FakeClock } from '../support/fake-clock';
import { processesUsing } from '../support/process-table';
import { startSmallHost } from '../support/small-host';

const HANGS = `trap '' TERM; sleep 600 & sleep 600`;

function withProfile(profile, SHELL = '/bin/bash') {
  const HOME = mkdtempSync(join(tmpdir(), 'home-'));
  writeFileSync(join(HOME, '.profile'), profile);
  return { HOME, SHELL, PATH: '/usr/bin:/bin' };
}
const sleepers = ({ HOME }) => processesUsing(HOME).filter(({ command }) => command.startsWith('sleep 600'));

describe.runIf(process.platform === 'linux')('the login shell', () => {
  test.each(['/bin/bash', '/bin/sh'])(
    '%s gives its variables once, through a noisy profile',
    async (shell) => {
      const env = withProfile(
        `printf 'NOISE=1\\033[0m'; echo run >> ~/runs; read answer; sleep 600 &
      export PATH="$PATH:/opt/文件 bin" PEM='a=b\nc'`,
        shell,
      );
      const loginShellEnv = createLoginShellEnv(env);
      const [variables] = await Promise.all([loginShellEnv(), loginShellEnv()]);
      expect(variables).toMatchObject({ PATH: expect.stringContaining(':/opt/文件 bin'), PEM: 'a=b\nc' });
      expect(variables).not.toHaveProperty('NOISE');
      expect(readFileSync(join(env.HOME, 'runs'), 'utf8')).toBe('run\n');
      await expect.poll(() => processesUsing(env.HOME)).toEqual([]);
    },
  );

  test('gives nothing when it is missing or its profile exits', async () => {
    expect(await createLoginShellEnv(withProfile('', '/no/such/shell'))()).toEqual({});
    expect(await createLoginShellEnv(withProfile('exit 1'))()).toEqual({});
  });

  test('is given up on at the deadline, and leaves no process', async () => {
    const clock = new FakeClock();
    const env = withProfile(HANGS);
    const variables = createLoginShellEnv(env, clock)();
    await expect.poll(() => sleepers(env)).toHaveLength(2);
    await clock.advance(8000);
    expect(await variables).toEqual({});
    await expect.poll(() => clock.advance(500).then(() => processesUsing(env.HOME))).toEqual([]);
  });

  test('does not outlive a host that is killed while the profile hangs', async () => {
    const env = withProfile(HANGS);
    const host = await startSmallHost(env);
    void host.order('loginShell');
    await expect.poll(() => sleepers(env)).toHaveLength(2);
    host.child.kill('SIGKILL');
    await expect.poll(() => processesUsing(env.HOME)).toEqual([]);
  });
});
