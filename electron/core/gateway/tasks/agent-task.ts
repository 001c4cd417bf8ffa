import { randomUUID } from 'node:crypto';
import { say } from '#shared/message';
import type { Clock } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import type { Payload } from '#core/base/payload';
import { onAbort, type Aborter } from '#core/base/signal';
import { within } from '#core/base/waiting';
import type { Access } from '#core/call-path/access';
import type { CallOptions, ServerTask } from '#core/calls/call';
import type { Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { isOver, type Task } from '#core/protocol/tasks';
import type { AskableAgent } from '#core/questions/question';
import { refusal } from '../messages';

/** How long a finished task is kept, if its server names no time or a longer one. */
const LONGEST_TTL_MS = 60 * 60_000;
/** A poll is answered with what was last known rather than wait longer for a busy server. */
const FRESH_MS = 1000;

/** What a task needs to know of a session. */
export interface TaskOwner {
  readonly name: string;
  /** It has an agent's own rights, and is not just a bridge of the user's. */
  readonly isNamed: boolean;
  readonly view: { access: Access };
}

export interface TaskJob {
  session: TaskOwner;
  params: Payload;
  controller: Aborter;
  options: CallOptions;
}

export interface TaskQuestion {
  method: string;
  params: Payload;
  /** Aborts when the server withdraws it. */
  signal: AbortSignal;
  answer: (answer: Answer) => void;
}

/** A call that its agent follows as a task, under an id of the gateway's own. */
export class AgentTask {
  readonly id = randomUUID();
  readonly changed = new Emitter();
  /** What the server waits to hear from the agent, by the key under which it is asked. */
  readonly questions = new Map<string, TaskQuestion>();
  /** Set once the call has ended. */
  answer: Answer | undefined;
  readonly finished: Promise<Answer>;
  private readonly createdAt: string;
  private updatedAt: string;
  private asked = 0;

  constructor(
    private readonly clock: Clock,
    readonly job: TaskJob,
    readonly server: string | null,
    /** `null` when the server has answered at once, though the agent asked for a task. */
    private readonly source: ServerTask | null,
    answering: Promise<Answer>,
  ) {
    this.createdAt = this.updatedAt = new Date(clock.now()).toISOString();
    source?.changed.on(() => this.touch());
    this.finished = answering.then((answer) => {
      this.answer = answer;
      this.touch();
      return answer;
    });
  }

  get state(): Task {
    const { statusMessage, ttlMs, pollIntervalMs } = this.source?.state ?? {};
    return {
      taskId: this.id,
      status: this.status,
      statusMessage,
      createdAt: this.createdAt,
      lastUpdatedAt: this.updatedAt,
      ttlMs: Math.min(ttlMs ?? LONGEST_TTL_MS, LONGEST_TTL_MS),
      pollIntervalMs,
    };
  }

  /** Takes the server's questions in the agent's place, and keeps them until the agent comes for them. */
  readonly ask: AskableAgent['ask'] = (method, params, signal, named) =>
    new Promise((resolve) => {
      const key = named ?? `input_${++this.asked}`;
      const answer = (given: Answer): void => {
        if (this.questions.delete(key)) this.touch();
        resolve(given);
      };
      this.questions.set(key, { method, params, signal, answer });
      onAbort(signal, () => answer(refusal(CODE.internalError, say('errors:cancelled'))));
      this.touch();
    });

  /** Brings the state up to the server's. If that has just finished, its result is waited for too. */
  async refresh(): Promise<void> {
    const { source, clock } = this;
    if (!source || this.answer) return;
    const fresh = source.refresh().then(() => (isOver(source.state) ? this.finished : undefined));
    await within(clock, FRESH_MS, fresh);
  }

  async cancel(): Promise<void> {
    if (!this.answer) this.job.controller.abort();
    await this.finished;
  }

  private get status(): Task['status'] {
    const atServer = this.source?.state.status;
    if (this.job.controller.aborted && !(atServer === 'completed' && this.answer)) return 'cancelled';
    if (!this.answer) return this.questions.size > 0 ? 'input_required' : 'working';
    if (atServer === 'cancelled') return atServer;
    return this.answer.error ? 'failed' : 'completed';
  }

  private touch(): void {
    this.updatedAt = new Date(this.clock.now()).toISOString();
    this.changed.emit();
  }
}
