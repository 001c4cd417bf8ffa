import type { CallOutcome } from '#shared/activity';
import type { JsonObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import type { Clock } from '#core/base/clock';
import type { Answer } from '#core/connections/connection';
import type { Payload } from '#core/base/payload';
import type { AskableAgent } from '#core/questions/question';
import { Aborter, type Signal } from '#core/base/signal';
import { Deadline } from './deadline';

/** One running agent. A server with `shared: false` gives it a connection of its own. */
export interface Attachment {
  name: string;
  agent: AskableAgent;
  cwd: string | null;
  /** Takes what those connections send outside of a call. */
  onNotification: (server: string, method: string, params: Payload) => void;
  /** Aborts when the agent leaves, which closes them. */
  signal: AbortSignal;
}

/** Whoever makes calls: an agent, the panel or the command line. */
export interface Caller {
  name: string;
  /** Whether the server's toolset is one of this caller's. */
  sees: (server: string) => boolean;
  attachment?: Attachment;
}

export interface CallOptions {
  /** Aborting cancels the call. */
  signal: Signal;
  onProgress?: (params: Payload) => void;
  /** Takes the log messages that this call causes. */
  onNotification?: (method: string, params: Payload) => void;
  /** Takes the server's requests that this call causes. */
  agent?: AskableAgent;
}

export interface Reply {
  answer: Answer;
  outcome: CallOutcome;
  ms: number;
}

/** Ends a call that the server did not answer, with what the caller is told instead. */
export class Unanswered extends Error {
  constructor(
    readonly outcome: Exclude<CallOutcome, 'ok' | 'error'>,
    { message }: Message,
  ) {
    super(message);
  }
}

export function toolError(text: string): JsonObject {
  return { content: [{ type: 'text', text }], isError: true };
}

/** One call on its way: its clock, and one signal that aborts when it is cancelled or runs out of time. */
export class Call {
  readonly startedAt: number;
  readonly deadline: Deadline;
  hasEnded = false;
  /** What running out of time would mean at the call's present stage. */
  private onExpired: ((seconds: number) => Unanswered) | undefined;
  private readonly controller = new Aborter();

  constructor(
    clock: Clock,
    readonly caller: Caller,
    /** The tool's original name, or the method. */
    readonly label: string,
    timeoutSeconds: number,
    readonly options: CallOptions,
  ) {
    this.startedAt = clock.elapsed();
    this.deadline = new Deadline(clock, timeoutSeconds * 1000, (ms) => {
      this.controller.abort(this.onExpired?.(Math.round(ms) / 1000));
    });
    if (options.signal.aborted) this.cancel();
    else options.signal.addEventListener('abort', this.cancel);
  }

  get signal(): Signal {
    return this.controller.signal;
  }

  /** Starts a stage that may take one whole `timeout`. */
  beginStage(onExpired: (seconds: number) => Unanswered): void {
    this.signal.throwIfAborted();
    this.onExpired = onExpired;
    this.deadline.start();
  }

  end(): void {
    this.hasEnded = true;
    this.deadline.stop();
    this.options.signal.removeEventListener('abort', this.cancel);
  }

  private readonly cancel = (): void => {
    this.controller.abort(new Unanswered('cancelled', say('errors:cancelled')));
  };
}
