import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { inPlace, type Aside } from '#core/base/aside';
import type { Cancel, Clock } from '#core/base/clock';
import { InvalidEditError } from '#core/editing/outcomes';
import { TalariaError, type ErrorValue } from '#shared/errors';
import { wasReplaced } from '../install/own-files';

/** Shorter texts are parsed in less time than a thread takes to start. */
const LONG_TEXT = 16 * 1024;
/** Long enough to serve the steps of one edit. An idle host has no thread. */
const IDLE_MS = 5000;

export interface JobRequest {
  name: string;
  input: never[];
}

export type JobReply<Output> =
  { output: Output } | { refusal: ErrorValue } | { problems: InvalidEditError['problems'] };

/** Parses and edits long configs in a worker thread, one job at a time, so that calls need not wait. */
export class TextThread {
  private readonly inTurn = pLimit(1);
  private worker: Worker | undefined;
  private cancelEnd: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly program = join(import.meta.dirname, 'text-worker.js'),
  ) {}

  readonly aside: Aside = async (job, ...input) => {
    // After an upgrade the thread would run another version's code.
    if (JSON.stringify(input).length < LONG_TEXT || wasReplaced()) return inPlace(job, ...input);
    const reply = await this.inTurn(() => this.ask(job, input));
    // An edit that takes a right away must not be lost with a thread.
    if (!reply) return inPlace(job, ...input);
    if ('problems' in reply) throw new InvalidEditError(reply.problems);
    if ('refusal' in reply) throw new TalariaError(reply.refusal.code, reply.refusal);
    return reply.output;
  };

  close(): void {
    this.cancelEnd?.();
    void this.worker?.terminate();
    this.worker = undefined;
  }

  /** `null` if the thread ends without a reply. */
  private ask<Output>(job: (...input: never) => Output, input: unknown[]): Promise<JobReply<Output> | null> {
    this.cancelEnd?.();
    const worker = (this.worker ??= new Worker(this.program).on('error', () => this.close()));
    return new Promise((resolve) => {
      const ended = (): void => resolve(null);
      worker.once('exit', ended).once('message', (reply: JobReply<Output>) => {
        worker.off('exit', ended);
        this.cancelEnd = this.clock.after(IDLE_MS, () => this.close());
        resolve(reply);
      });
      worker.postMessage({ name: job.name, input });
    });
  }
}
