import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Launcher, ServerProcess, Surroundings } from '#core/connections/launcher';
import type { LocalEndpoint } from '#shared/config';
import { messageOf, systemCodeOf } from '#shared/errors';
import { failure, FailureError } from '#shared/failure';
import { Marks } from './marks';
import { ProcessTree } from './process-tree';
import { createLaunchResolver, type LaunchContext } from './resolve-launch';
import { Watchdog } from './watchdog';

const WINDOWS = process.platform === 'win32';
/** A spawn blocks, so agents are answered between batches. Forks in a row cost fewer page copies than forks apart. */
const STARTS_PER_TURN = 25;

/** Starts local servers, and sees to it that none of their processes outlives the host. */
export function createLauncher(context: LaunchContext): Launcher & { close: () => Promise<void> } {
  const resolveLaunch = createLaunchResolver(context);
  const marks = new Marks(context.env.PATH);
  const watchdog = new Watchdog(context.clock, marks.prefix, context.env.PATH);
  const trees = new Set<ProcessTree>();
  const inTurn = pLimit(STARTS_PER_TURN);
  let closing: Promise<void> | undefined;

  async function launch(endpoint: LocalEndpoint, surroundings?: Surroundings): Promise<ServerProcess> {
    const { env, cwd } = await resolveLaunch(endpoint, surroundings);
    const { command, args, mark } = marks.apply(endpoint.command, endpoint.args);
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
    const tree = new ProcessTree(child, pid, mark, context.clock);
    trees.add(tree);
    const stop = (): Promise<void> => release(tree);
    void tree.exited.then(stop);
    return { pid, stdin, stdout, stderr, variables: Object.keys(env).sort(), exited: tree.exited, stop };
  }

  async function release(tree: ProcessTree): Promise<void> {
    await tree.stop();
    if (trees.delete(tree)) watchdog.forget(tree.pid);
  }

  return {
    launch: (endpoint, surroundings) =>
      launch(endpoint, surroundings).catch((error: unknown) => {
        if (error instanceof FailureError) throw error;
        // The code comes first because Node's own message can quote the value of a variable.
        const reason = systemCodeOf(error) ?? messageOf(error);
        throw new FailureError(failure('cannot-launch', { command: endpoint.command, reason }));
      }),
    close: () => (closing ??= Promise.all([...trees].map(release)).then(() => watchdog.close())),
  };
}
