import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, resolve } from 'node:path';
import { sleep, type Clock } from '#core/base/clock';
import type { Launcher, Start } from '#core/connections/launcher';
import type { LocalEndpoint } from '#shared/config';
import { failure, FailureError } from '#shared/failure';
import { createFolderGuard } from './distrusted-folder';
import { foldersOf, safeEnvironment, type Environment } from './environment';
import { entryAt, findProgram, interpreterOf } from './find-program';

/** How long a slow profile may hold up servers that can start without it, counted from the first launch. */
const PATIENCE_MS = 2000;

export interface LaunchContext {
  /** Talaria's own folder. */
  home: string;
  env: Environment;
  clock: Clock;
  loginShellEnv?: () => Promise<Record<string, string>>;
}

type EnvAndFolder = Pick<Start, 'env' | 'cwd'>;

/** The steps that come before a spawn. */
export function createLaunchResolver(context: LaunchContext): Omit<Launcher, 'spawn'> {
  const home = context.env[process.platform === 'win32' ? 'USERPROFILE' : 'HOME'] ?? homedir();
  let login: ReturnType<typeof askLoginShell> | undefined;

  async function environmentOf(
    { command, cwd: folder, env: own }: LocalEndpoint,
    inherited: Record<string, string>,
  ): Promise<EnvAndFolder> {
    const env = safeEnvironment(context.env, { ...inherited, ...own });
    const cwd = resolve(home, folder ?? '');
    if (!entryAt(cwd)?.isDirectory()) throw new FailureError(failure('folder-not-found', { folder: cwd }));

    let obstacle = obstacleTo(command, { env, cwd });
    // The session's PATH is what the server would have had without Talaria. Only if that fails is the host's tried.
    if (inherited.PATH !== undefined && !Object.hasOwn(own, 'PATH')) {
      if (!obstacle) return { env, cwd };
      env.PATH = foldersOf(env.PATH, context.env.PATH).join(delimiter);
      obstacle = obstacleTo(command, { env, cwd });
    }
    if (context.loginShellEnv && !Object.hasOwn(own, 'PATH')) {
      login ??= askLoginShell(context.loginShellEnv, context.clock);
      if (!obstacle) await login.patience;
      const path = obstacle ? await login.path : login.pathSoFar();
      // A command that only the login shell finds runs as it would there.
      const folders = obstacle ? foldersOf(path, env.PATH) : withLoginFolders(env.PATH, path);
      if (path) env.PATH = folders.join(delimiter);
      if (obstacle) obstacle = obstacleTo(command, { env, cwd });
    }
    if (!Object.hasOwn(own, 'PATH') && bringsItsRuntime(command, { env, cwd })) {
      env.PATH = foldersOf(dirname(command), env.PATH).join(delimiter);
      obstacle = obstacleTo(command, { env, cwd });
    }
    if (obstacle) throw obstacle;
    return { env, cwd };
  }

  return {
    async locate(endpoint, surroundings) {
      if (surroundings?.untrustedCode)
        throw new FailureError(failure('untrusted-code', surroundings.untrustedCode));
      const { command, args } = endpoint;
      const { env, cwd } = await environmentOf(endpoint, surroundings?.inherited ?? {});
      const program = findProgram(command, env, cwd);
      return { command, args, env, cwd, file: program.state === 'runnable' ? program.file : command };
    },
    shield: createFolderGuard(context.home, home),
  };
}

/**
 * A launcher's PATH has only the system's folders, which a version manager's must precede. What was put in front of
 * them for this run, such as a virtual environment, stays there. So does a PATH that came from the shell.
 */
function withLoginFolders(hostPath: string | undefined, loginPath: string | undefined): string[] {
  const [host, login] = [foldersOf(hostPath), foldersOf(loginPath)];
  if (login.every((folder) => host.includes(folder))) return host;
  const firstShared = host.findIndex((folder) => login.includes(folder));
  return [...new Set([...(firstShared === -1 ? host : host.slice(0, firstShared)), ...login, ...host])];
}

/** A version manager's `npx`, given by its full path, means the `node` beside it. */
function bringsItsRuntime(command: string, { env, cwd }: EnvAndFolder): boolean {
  const folder = dirname(command);
  if (!isAbsolute(command) || foldersOf(env.PATH).includes(folder)) return false;
  const interpreter = findProgram(command, env, cwd).state === 'runnable' && interpreterOf(command);
  if (!interpreter || isAbsolute(interpreter)) return false;
  return findProgram(interpreter, { PATH: folder }, cwd).state === 'runnable';
}

function askLoginShell(
  loginShellEnv: () => Promise<Record<string, string>>,
  clock: Clock,
): { path: Promise<string | undefined>; patience: Promise<void>; pathSoFar: () => string | undefined } {
  const answered = new AbortController();
  let answer: string | undefined;
  const path = loginShellEnv()
    .then(({ PATH }) => (answer = PATH))
    .finally(() => answered.abort());
  return { path, patience: sleep(clock, PATIENCE_MS, answered.signal), pathSoFar: () => answer };
}

function obstacleTo(command: string, { env, cwd }: EnvAndFolder): FailureError | undefined {
  const program = findProgram(command, env, cwd);
  switch (program.state) {
    case 'missing':
      return new FailureError(failure('command-not-found', { command }, [`PATH=${env.PATH ?? ''}`]));
    case 'unusable':
      return new FailureError(failure('cannot-launch', { command, reason: program.code }));
    case 'runnable': {
      // `npx` is a script: it is of no use without the `node` that its first line asks for.
      const interpreter = interpreterOf(program.file);
      if (!interpreter || findProgram(interpreter, env, cwd).state === 'runnable') return undefined;
      const evidence = [`${program.file}: #!${interpreter}`, `PATH=${env.PATH ?? ''}`];
      return new FailureError(failure('command-not-found', { command: interpreter }, evidence));
    }
  }
}
