import { spawn, type ChildProcess } from 'node:child_process';
import { Socket } from 'node:net';
import type { Cancel, Clock } from '#core/base/clock';
import { foldersOf } from './environment';
import { POSIX_WATCHDOG } from './watchdog-script';
import { powerShell, WINDOWS_WATCHDOG } from './windows';

/** Keeps a watchdog that cannot run from being restarted in a tight loop. */
const RESTART_INTERVAL_MS = 1000;

/** A process apart from the host, which ends the trees it was told about if the host dies. */
export class Watchdog {
  private readonly watched = new Set<number>();
  private running: { child: ChildProcess; ended: Promise<void> } | undefined;
  private cancelRestart: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly markPrefix: string | undefined,
    private readonly path: string | undefined,
  ) {}

  /** Call before starting a process, so that there is no moment at which nothing guards it. */
  start(): void {
    if (this.running) return;
    this.cancelRestart?.();
    const due = this.clock.elapsed() + RESTART_INTERVAL_MS;
    const child = this.spawn();
    const ended = new Promise<void>((resolve) => {
      child.on('error', () => resolve()).on('exit', () => resolve());
    }).then(() => {
      if (this.running?.child !== child) return;
      this.running = undefined;
      if (this.watched.size === 0) return;
      this.cancelRestart = this.clock.after(Math.max(0, due - this.clock.elapsed()), () => this.start());
    });
    this.running = { child, ended };
    child.unref();
    if (child.stdin instanceof Socket) child.stdin.unref();
    child.stdin?.on('error', () => undefined); // Its exit is what is acted on.
    for (const pid of this.watched) this.tell('watch', pid);
  }

  watch(pid: number): void {
    this.watched.add(pid);
    this.tell('watch', pid);
  }

  forget(pid: number): void {
    this.watched.delete(pid);
    this.tell('forget', pid);
  }

  async close(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    this.cancelRestart?.();
    running?.child.ref();
    // With every tree gone, its last sweep would start six programs to find nothing. On Windows it still has work.
    if (this.watched.size === 0 && process.platform !== 'win32') running?.child.kill('SIGKILL');
    running?.child.stdin?.end();
    await running?.ended;
  }

  private tell(verb: 'watch' | 'forget', pid: number): void {
    this.running?.child.stdin?.write(`${verb} ${pid}\n`);
  }

  // Node opens its pipes close-on-exec, so no other child can keep this one open after the host's death.
  private spawn(): ChildProcess {
    if (process.platform === 'win32') {
      // Windows ends Node's children with it, but not their children: hence cmd in between.
      const { command, args } = powerShell(WINDOWS_WATCHDOG);
      return spawn('cmd.exe', ['/d', '/c', command, ...args], {
        stdio: ['pipe', 'ignore', 'ignore'],
        windowsHide: true,
      });
    }
    // In a session of its own, and without the product's name, so that what kills the host misses it.
    return spawn('/bin/sh', ['-c', POSIX_WATCHDOG, 'orphan-watchdog', this.markPrefix ?? 'none'], {
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
      cwd: '/',
      env: { PATH: foldersOf('/usr/bin:/bin', this.path).join(':') },
    });
  }
}
