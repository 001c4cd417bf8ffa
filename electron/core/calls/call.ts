import type { CallOutcome } from '#shared/activity';
import type { JsonObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import type { Clock } from '#core/base/clock';
import type { Payload } from '#core/base/payload';
import type { AskableAgent } from '#core/questions/question';
import { Aborter, type Signal } from '#core/base/signal';
import type { Answer } from '#core/protocol/codec';
import type { Emitter } from '#core/base/emitter';
import type { Task } from '#core/protocol/tasks';
import { Deadline } from './deadline';

/** A session as servers meet it: a running agent, a command or the window. */
export interface CallerSession {
  readonly name: string;
  /** `null` for a command and the window, which a server's requests are never relayed to. */
  readonly agent: AskableAgent | null;
  /** Whether the agent can be sent a request outside of a call. */
  readonly canBeAsked: boolean;
  readonly project: string | null;
  /** Its own working folder, which may lie below the project's. */
  readonly folder: string | null;
  /** Its environment. An agent over HTTP shows none. */
  readonly env: Record<string, string>;
  /** Aborts when it leaves, which ends its own instances. */
  readonly ended: AbortSignal;
}

/** Whoever makes a call. Two calls have one `Caller` only if they surely come from one program. */
export interface Caller {
  readonly session: CallerSession;
}

/** A task that a server has made of a call. The call goes on until the task is over. */
export interface ServerTask {
  readonly state: Task;
  readonly changed: Emitter;
  /** Asks the server now, without waiting in the queue. It never rejects. */
  refresh: () => Promise<void>;
}

export interface CallOptions {
  /** Aborting cancels the call. */
  signal: Signal;
  onProgress?: (params: Payload) => void;
  /** Takes the log messages that this call causes. */
  onNotification?: (method: string, params: Payload) => void;
  /** Takes the server's requests that this call causes. */
  agent?: AskableAgent;
  /** Returns a promise while the caller has too much unread to be given another answer. */
  room?: (signal: Signal) => Promise<void> | undefined;
  /** Set by a caller that can follow a task itself. */
  onTask?: (task: ServerTask) => void;
  /** Is told which server the call is going to, as soon as that is known. */
  onAimed?: (server: string) => void;
}

export interface Reply {
  answer: Answer;
  outcome: CallOutcome;
  ms: number;
  server: string;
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
  readonly deadline: Deadline;
  hasEnded = false;
  /** What running out of time would mean at the call's present stage. */
  private onExpired: ((seconds: number) => Unanswered) | undefined;
  private readonly controller = new Aborter();

  constructor(
    clock: Clock,
    readonly caller: Caller,
    /** The tool's original name, or the method. */
    public label: string,
    timeoutSeconds: number,
    readonly options: CallOptions,
  ) {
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
