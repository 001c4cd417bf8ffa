import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { isObject } from '#shared/json';
import type { Environment } from '../processes/environment';

// SIGKILL, because an ordinary exit would wait for the call that hangs.
const PROGRAM = `
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
process.on('message', async ({ library, method, args }) => {
  try {
    const result = await require(library)[method](...args);
    process.send({ result: Array.isArray(result) ? result.map(({ account }) => account) : result });
  } catch (error) {
    process.send({ error: error.message });
  }
});`;

type KeytarMethod = 'getPassword' | 'setPassword' | 'deletePassword' | 'findCredentials';

/**
 * keytar in a process of its own. In the host, a call that waits on an unlock prompt could not be cancelled
 * and would block the exit, and listing a locked keyring would crash it. One call at a time.
 */
export class KeytarProcess {
  private readonly child: ChildProcess;
  private readonly ended = new AbortController();

  constructor(env: Environment) {
    this.child = spawn(process.execPath, ['-e', PROGRAM], {
      env: { ...env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: undefined },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      windowsHide: true,
    })
      .on('error', (error) => this.ended.abort(error))
      .on('exit', (code, signal) => this.ended.abort(new Error(signal ?? `exit ${String(code)}`)));
  }

  /** `findCredentials` gives the accounts alone. */
  async call(method: KeytarMethod, ...args: string[]): Promise<unknown> {
    const { signal } = this.ended;
    this.child.send({ library: createRequire(import.meta.url).resolve('keytar'), method, args });
    const replies: unknown[] = await once(this.child, 'message', { signal }).catch((error: unknown) => {
      signal.throwIfAborted();
      throw error;
    });
    const reply = isObject(replies[0]) ? replies[0] : {};
    if (typeof reply.error === 'string') throw new Error(reply.error);
    return reply.result;
  }

  /** The call under way rejects with `reason`. */
  end(reason?: Error): void {
    this.ended.abort(reason);
    this.child.kill('SIGKILL');
  }
}
