import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { containsGlobChars } from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js';
import { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';
import { failure, FailureError } from '#shared/failure';
import { say } from '#shared/message';
import { environmentIn } from './environment';
import { KEPT_NAMES } from './never-written';
import { isInAny, resolvePath, type Machine, type ResolvedPath } from './paths';
import { openProxy } from './proxy';
import { wordsOf, type Confine } from './system';

/** Seatbelt starts from a readable disk. This is where people's files are. */
const PERSONAL = ['/Users', '/Volumes', '/private/tmp', '/private/var/folders', '/private/var/root'];
const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/dtracehelper'];
/** Seatbelt matches names, so these hold at any depth and need no reservation. */
const KEPT_ANYWHERE = [...KEPT_NAMES, '.git/hooks', '.git/config', '.git/commondir'];

const pathsOf = (resolved: ResolvedPath[]): string[] => resolved.map(({ real }) => real);

/** Confines with Seatbelt. It has never been run on a Mac. */
export function onMacOs(machine: Machine): Confine {
  // Here a proxy is a port of the machine's loopback, which another server's rules could name.
  const proxyPorts = new Set<number>();

  return async ({ start, confinement, released, ...plan }) => {
    const pattern = pathsOf([...plan.read, ...plan.write]).find(containsGlobChars);
    if (pattern !== undefined) {
      const reason = say('failures:sandbox-path.pattern');
      throw new FailureError(failure('sandbox-path', { path: pattern, reason }));
    }
    const closedPorts = (): number[] => [...confinement.closedPorts(), ...proxyPorts];
    const proxy = await openProxy(
      { host: '127.0.0.1', port: 0 },
      { ...confinement, closedPorts },
      machine.env,
    );
    const temporary = resolvePath(mkdtempSync(join(tmpdir(), 'talaria-sandbox-'))).real;
    proxyPorts.add(proxy.port);
    released.addEventListener('abort', () => {
      proxy.close();
      proxyPorts.delete(proxy.port);
      rm(temporary, { recursive: true, force: true }).catch(() => undefined);
    });

    const inside = { home: plan.ownHome, temporary, proxyPort: proxy.port, preload: plan.preload };
    const { env, late } = environmentIn(inside, start.env, machine);
    const write = [...pathsOf(plan.write), temporary];
    const ofTheUser = pathsOf(plan.write).filter((path) => !isInAny(path, [machine.home]));
    // The library sets these three its own way.
    const restored = [
      `TMPDIR=${env.TMPDIR}`,
      `NO_PROXY=${env.NO_PROXY ?? ''}`,
      `no_proxy=${env.no_proxy ?? ''}`,
    ];
    const line = wrapCommandWithSandboxMacOS({
      command: quote(['exec', '/usr/bin/env', ...restored, ...late, start.command, ...start.args]),
      commandId: confinement.server,
      binShell: '/bin/sh',
      needsNetworkRestriction: true,
      httpProxyPort: proxy.port,
      readConfig: {
        denyOnly: [...PERSONAL, machine.userHome, ...plan.hidden],
        allowWithinDeny: [...pathsOf(plan.read), ...write, plan.preload],
      },
      writeConfig: {
        allowOnly: [...write, ...DEVICES],
        denyWithinAllow: [
          ...plan.kept,
          ...ofTheUser.flatMap((folder) => KEPT_ANYWHERE.map((name) => `${folder}/**/${name}`)),
        ],
      },
    });
    return { command: '/usr/bin/env', args: wordsOf(line).slice(1), env, cwd: start.cwd };
  };
}
