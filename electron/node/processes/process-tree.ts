import type { ChildProcess } from 'node:child_process';
import { sleep, type Clock } from '#core/base/clock';
import type { Exit } from '#core/connections/launcher';
import { readProcessTable, withDescendants, type ProcessRow } from './process-table';
import { killWindowsTree } from './windows';

const AFTER_STDIN_MS = 1000;
const AFTER_SIGTERM_MS = 1000;
const AFTER_SIGKILL_MS = 2000;
const POLL_MS = 50;

/** A child that leads its own session, and everything that it starts. */
export class ProcessTree {
  readonly exited: Promise<Exit>;
  /** From then on, the child's pid may be given to a stranger. */
  private reaped = false;
  private seen = new Set<string>();
  private stopping: Promise<void> | undefined;

  constructor(
    private readonly child: ChildProcess,
    readonly pid: number,
    private readonly mark: string | undefined,
    private readonly clock: Clock,
    private readonly supports: string[] = [],
  ) {
    child.stdin?.on('error', () => undefined); // A broken pipe shows as the exit.
    this.exited = new Promise((resolve) => {
      child.once('exit', (code, signal) => {
        this.reaped = true;
        resolve({ code, signal });
      });
    });
  }

  stop(): Promise<void> {
    return (this.stopping ??= process.platform === 'win32' ? this.stopOnWindows() : this.stopBySignals());
  }

  private async stopBySignals(): Promise<void> {
    // Descendants are noted first, while the parents that lead to them are alive.
    await this.members();
    await this.closeStdin();
    if (await this.end('SIGTERM', AFTER_SIGTERM_MS)) return;
    await this.end('SIGKILL', AFTER_SIGKILL_MS);
  }

  // What an exited command leaves behind is ended by the watchdog, when it is told to forget the tree.
  private async stopOnWindows(): Promise<void> {
    await this.closeStdin();
    if (!this.reaped) await killWindowsTree(this.pid);
  }

  private async closeStdin(): Promise<void> {
    this.child.stdin?.end();
    if (!this.reaped) await this.pause(AFTER_STDIN_MS);
  }

  /** Resolves to whether the tree was gone within `ms`. */
  private async end(signal: NodeJS.Signals, ms: number): Promise<boolean> {
    const deadline = this.clock.elapsed() + ms;
    // Each process gets it once: some servers take a second SIGTERM as an order to skip their clean-up.
    const signalled = new Set<string>();
    for (;;) {
      const wasReaped = this.reaped;
      const members = await this.members();
      if (wasReaped && members.length === 0) return true;
      for (const { pid, identity, name = '' } of members) {
        if (signal === 'SIGTERM' && this.supports.includes(name)) continue;
        if (!signalled.has(identity)) send(pid, signal);
        signalled.add(identity);
      }
      // This needs no process table, and a program that forks quickly cannot outrun it.
      if (signal === 'SIGKILL' && !this.reaped) send(-this.pid, signal);
      if (this.clock.elapsed() >= deadline) return false;
      if (wasReaped === this.reaped) await this.pause(POLL_MS);
    }
  }

  /** Waits for `ms`, or less if the command exits meanwhile. */
  private async pause(ms: number): Promise<void> {
    const exit = new AbortController();
    const wake = (): void => exit.abort();
    this.child.once('exit', wake);
    await sleep(this.clock, ms, exit.signal);
    this.child.off('exit', wake);
  }

  private async members(): Promise<ProcessRow[]> {
    const { reaped } = this;
    // Nothing could lead to a member, so the table need not be read.
    if (reaped && this.mark === undefined && this.seen.size === 0 && !send(-this.pid, 0)) return [];
    const table = await readProcessTable().catch(() => []);
    // A pid is not reused while its group has members, so a new owner means that the group is not ours.
    const groupIsOurs = !reaped || !table.some(({ pid }) => pid === this.pid);
    const members = withDescendants(
      table,
      ({ group, identity, mark }) =>
        (groupIsOurs && group === this.pid) ||
        this.seen.has(identity) ||
        (mark !== undefined && mark === this.mark),
    );
    this.seen = new Set(members.map(({ identity }) => identity));
    return members;
  }
}

function send(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    // It has just ended, or now runs as another user.
    return false;
  }
}
