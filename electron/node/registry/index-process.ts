import { spawn, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import type { Cancel, Clock } from '#core/base/clock';
import { onAbort } from '#core/base/signal';
import type { SearchHits, RegistryIndex } from '#core/registry/registry';
import type { HostMessage } from '#shared/contract/port';
import { TalariaError } from '#shared/errors';
import type { JsonObject } from '#shared/json';
import { say } from '#shared/message';
import type { EntryPreview, SyncOutcome, SyncProgress } from '#shared/registry';

/** Long enough to read the results and search again. */
const IDLE_MS = 30_000;
const LONGEST_ENDING_MS = 2000;

export type IndexRequest =
  | { type: 'search'; query: string; limit: number }
  | { type: 'sync' }
  | { type: 'entry' | 'preview'; name: string }
  | { type: 'cancel' };

/** Each request says what it expects. The process is ours, so its answers are not checked again. */
interface AwaitedReply {
  receive(message: HostMessage): void;
}

interface IndexChild {
  child: ChildProcess;
  waiting: Map<number, AwaitedReply>;
  ended: Promise<void>;
}

/**
 * An index in a process of its own, which ends when it is idle. So a sync cannot hold up a call, and the memory
 * that it took goes back to the system, which that of a thread does only in part.
 */
export class IndexProcess implements RegistryIndex {
  private running: IndexChild | undefined;
  private cancelEnd: Cancel | undefined;
  private nextId = 0;

  constructor(
    private readonly home: string,
    private readonly source: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly clock: Clock,
    private readonly program = join(import.meta.dirname, 'registry-worker.js'),
  ) {}

  search(query: string, limit: number): Promise<SearchHits> {
    return this.ask({ type: 'search', query, limit });
  }

  preview(name: string): Promise<EntryPreview> {
    return this.ask({ type: 'preview', name });
  }

  sync(signal: AbortSignal, report: (progress: SyncProgress) => void): Promise<SyncOutcome> {
    return this.ask({ type: 'sync' }, signal, report);
  }

  entry(name: string, signal: AbortSignal): Promise<JsonObject> {
    return this.ask({ type: 'entry', name }, signal);
  }

  async close(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    this.cancelEnd?.();
    if (!running) return;
    if (running.child.connected) running.child.disconnect();
    const cancelKill = this.clock.after(LONGEST_ENDING_MS, () => running.child.kill('SIGKILL'));
    await running.ended;
    cancelKill();
  }

  private ask<Result>(
    request: IndexRequest,
    signal?: AbortSignal,
    report?: (progress: SyncProgress) => void,
  ): Promise<Result> {
    this.cancelEnd?.();
    const running = (this.running ??= this.start());
    const { child, waiting } = running;
    const id = ++this.nextId;
    // A process that cannot be written to has ended, and that fails whatever waits for it.
    const send = (what: IndexRequest): void => void child.send({ id, request: what }, () => undefined);
    return new Promise((resolve, reject) => {
      send(request);
      const stopListening = signal && onAbort(signal, () => send({ type: 'cancel' }));
      const receive = (message: HostMessage<Result, SyncProgress>): void => {
        if (message.type === 'progress') return report?.(message.value);
        stopListening?.();
        waiting.delete(id);
        if (waiting.size === 0 && this.running === running)
          this.cancelEnd = this.clock.after(IDLE_MS, () => void this.close());
        if (message.type === 'result') resolve(message.value);
        else reject(new TalariaError(message.error.code, message.error));
      };
      waiting.set(id, { receive });
    });
  }

  private start(): IndexChild {
    const waiting = new Map<number, AwaitedReply>();
    const child = spawn(process.execPath, [this.program, this.home, this.source], {
      env: { ...this.env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: undefined },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      windowsHide: true,
    });
    child.on('message', (message: HostMessage) => waiting.get(message.id)?.receive(message));
    const ended = new Promise<string>((resolve) => {
      child.on('error', ({ message }) => resolve(message));
      child.on('exit', (code, signal) => resolve(signal ?? `exit ${String(code)}`));
    }).then((reason) => {
      if (this.running?.child === child) {
        this.running = undefined;
        this.cancelEnd?.();
      }
      const error = new TalariaError('failed', say('registry:processEnded', { reason }));
      for (const [id, each] of waiting) each.receive({ type: 'error', id, error });
    });
    return { child, waiting, ended };
  }
}
