import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Launcher, ServerProcess, Start } from '#core/connections/launcher';
import { messageOf, systemCodeOf } from '#shared/errors';
import { failure, FailureError } from '#shared/failure';
import { Marks } from './marks';
import { ProcessTree } from './process-tree';
import { createLaunchResolver, type LaunchContext } from './resolve-launch';
import { Watchdog } from './watchdog';

const WINDOWS = process.platform === 'win32';
/** A spawn blocks, so agents are answered between batches. Forks in a row cost fewer page copies than forks apart. */
const STARTS_PER_TURN = 25;

function explained<Result>(command: string, step: Promise<Result>): Promise<Result> {
  return step.catch((error: unknown) => {
    if (error instanceof FailureError) throw error;
    // The code comes first because Node's own message can quote the value of a variable.
    const reason = systemCodeOf(error) ?? messageOf(error);
    throw new FailureError(failure('cannot-launch', { command, reason }));
  });
}

/** Starts local servers, and sees to it that none of their processes outlives the host. */
export function createLauncher(context: LaunchContext): Launcher & { close: () => Promise<void> } {
  const { locate, shield } = createLaunchResolver(context);
  const marks = new Marks(context.env.PATH);
  const watchdog = new Watchdog(context.clock, marks.prefix, context.env.PATH);
  const trees = new Set<ProcessTree>();
  const inTurn = pLimit(STARTS_PER_TURN);
  let closing: Promise<void> | undefined;

  async function launch({ env, cwd, supports, ...line }: Start): Promise<ServerProcess> {
    const { command, args, mark } = marks.apply(line.command, line.args);
    // On Windows `npx` is a batch file, whose arguments need the escaping that cross-spawn gives them.
    const start = WINDOWS ? (await import('cross-spawn')).default : spawn;
    await inTurn(() => nextTurn());
    if (closing) throw new Error('ECANCELED');

    watchdog.start();
    const child: ChildProcess = start(command, args, { env, cwd, detached: !WINDOWS, windowsHide: true });
    const { pid, stdin, stdout, stderr } = child;
    if (pid === undefined || !stdin || !stdout || !stderr) {
      await once(child, 'spawn'); // Rejects with the reason.
      throw new Error('EPIPE');
    }
    watchdog.watch(pid);
    const tree = new ProcessTree(child, pid, mark, context.clock, supports);
    trees.add(tree);
    const stop = (): Promise<void> => release(tree);
    void tree.exited.then(stop);
    const kill = (): void => void child.kill('SIGKILL');
    return {
      pid,
      stdin,
      stdout,
      stderr,
      variables: Object.keys(env).sort(),
      exited: tree.exited,
      stop,
      kill,
    };
  }

  async function release(tree: ProcessTree): Promise<void> {
    await tree.stop();
    if (trees.delete(tree)) watchdog.forget(tree.pid);
  }

  return {
    locate: (endpoint, surroundings) => explained(endpoint.command, locate(endpoint, surroundings)),
    shield: (start) => explained(start.command, shield(start)),
    spawn: (start) => explained(start.command, launch(start)),
    close: () => (closing ??= Promise.all([...trees].map(release)).then(() => watchdog.close())),
  };
}
