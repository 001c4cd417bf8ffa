import type { ServerPolicy } from '#shared/config';
import type { JsonObject } from '#shared/json';
import { say } from '#shared/message';
import type { Cancel, Clock } from '#core/base/clock';
import { byIdentity } from '#core/base/memo';
import type { Payload } from '#core/base/payload';
import type { Call, Caller } from '#core/calls/call';
import { METHOD_NOT_FOUND, type Answerer, type AskableAgent } from '#core/questions/question';
import { scrubPayload, type Scrubber } from '#core/secrets/scrubber';
import { errorAnswer, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { relatedTaskOf, relatedTo } from '#core/protocol/tasks';
import type { Place } from './placement';
import { Roots } from './roots';

/** A server need not answer a cancelled call, so this is how long it is taken to be still at work on one. */
const ABANDONED_MS = 10 * 60_000;
const MOST_ENDED_TASKS = 1000;

let lastNumber = 0;
/** What outlasts a call knows its caller by a number, so that an ended session is not kept in memory. */
const numberOf = byIdentity<Caller, number>(() => ++lastNumber);

export interface FollowedTask {
  call: Call;
  onStatus: (params: Payload) => void;
  onDisconnected: () => void;
}

export interface RelayOptions {
  clock: Clock;
  answerer: Answerer;
  scrubber: Scrubber;
  server: string;
  policy: () => ServerPolicy;
  place: Place;
  atServer: () => Call[];
  /** Takes what belongs to no call. */
  onNotification: (method: string, params: Payload) => void;
}

/**
 * Decides who gets what one instance sends unasked. On stdio, a request or a log message does not say which
 * call it belongs to, and between callers Talaria never guesses.
 */
export class Relay {
  readonly roots: Roots;
  /** Calls that were given up on while the server had them, by their caller's number. */
  private readonly abandoned = new Map<number, { calls: number; until: number }>();

  /** The tasks that run, by the server's own id. A message about one belongs to its call. */
  private readonly tasks = new Map<unknown, FollowedTask>();
  /** A message about one of these is dropped, so that it is not taken for part of the call that runs now. */
  private endedTasks: unknown[] = [];

  constructor(private readonly options: RelayOptions) {
    this.roots = new Roots(options.clock, options.place);
  }

  /** What a connection announces, or what one request announces on behalf of `agent`. */
  capabilitiesFor(agent: AskableAgent | null): JsonObject {
    const { answerer, policy, place } = this.options;
    const announced = answerer.capabilities(policy(), agent ?? place.session?.agent ?? null);
    return this.roots.areTalarias ? { ...announced, roots: {} } : announced;
  }

  /** The server may go on with a call that was cancelled or timed out, and ask or log on its behalf. */
  abandon(call: Call): void {
    const caller = numberOf(call.caller);
    this.forgetOldCalls();
    const calls = (this.abandoned.get(caller)?.calls ?? 0) + 1;
    this.abandoned.set(caller, { calls, until: this.options.clock.elapsed() + ABANDONED_MS });
  }

  /** Returns what to call if the server answers an abandoned call after all, and so is done with it. */
  expectLateAnswer(call: Call): () => void {
    const caller = numberOf(call.caller);
    return () => {
      const known = this.abandoned.get(caller);
      if (known && --known.calls === 0) this.abandoned.delete(caller);
    };
  }

  follow(taskId: string, task: FollowedTask): Cancel {
    this.tasks.set(taskId, task);
    return () => {
      // The next process may have given the same id to another task.
      if (this.tasks.get(taskId) !== task) return;
      this.tasks.delete(taskId);
      this.endedTasks = [...this.endedTasks, taskId].slice(-MOST_ENDED_TASKS);
    };
  }

  disconnected(): void {
    this.abandoned.clear();
    for (const task of this.tasks.values()) task.onDisconnected();
    this.tasks.clear();
    this.endedTasks = [];
  }

  /** Gets a server's request answered. The calls that may be waiting for it are given the time. */
  ask(
    calls: Call[],
    agent: AskableAgent | null,
    method: string,
    params: Payload,
    signal: AbortSignal,
  ): Promise<Answer> {
    const { answerer, server, policy, place } = this.options;
    // No user is asked for roots and no limit of its own applies, so the call's clock has to bound it.
    if (method === 'roots/list')
      return this.roots.answer(agent, params, signal) ?? Promise.resolve(METHOD_NOT_FOUND);
    const question = { server, policy: policy(), method, params, signal };
    const answering = answerer.answer({ ...question, agent: agent ?? place.session?.agent ?? null });
    const isForUser = method === 'elicitation/create';
    return calls.reduce(
      (answer, { deadline }) => (isForUser ? deadline.pausedFor(answer) : deadline.stretchedFor(answer)),
      answering,
    );
  }

  /** `stream` is the call on whose own HTTP stream the request came. */
  requested(method: string, params: Payload, signal: AbortSignal, stream?: Call): Promise<Answer> {
    if (this.isOfEndedTask(params))
      return Promise.resolve(errorAnswer(CODE.internalError, say('errors:cancelled').message));
    const origin = this.tasks.get(relatedTaskOf(params))?.call ?? stream;
    const { place, atServer } = this.options;
    // Asked over a shared connection, one agent's roots would become every agent's.
    const isSafe = place.session !== null || method !== 'roots/list';
    const agent = (isSafe && (origin ?? this.soleCall())?.options.agent) || null;
    return this.ask(origin ? [origin] : atServer(), agent, method, relatedTo(null, params), signal);
  }

  notified(method: string, params: Payload, stream?: Call): void {
    if (method === 'notifications/tasks/status') return this.tasks.get(params.value.taskId)?.onStatus(params);
    const { place, scrubber, onNotification, atServer } = this.options;
    if (method !== 'notifications/message') {
      onNotification(method, params);
      return;
    }
    if (this.isOfEndedTask(params)) return;
    const call = this.tasks.get(relatedTaskOf(params))?.call ?? stream ?? this.soleCall();
    const isBetweenCalls = !call && atServer().length === 0 && this.abandoned.size === 0;
    const take =
      call?.options.onNotification ?? (place.session || isBetweenCalls ? onNotification : undefined);
    take?.(method, scrubPayload(scrubber, relatedTo(null, params)));
  }

  private isOfEndedTask(params: Payload): boolean {
    const taskId = relatedTaskOf(params);
    return taskId !== undefined && !this.tasks.has(taskId) && this.endedTasks.includes(taskId);
  }

  /** The newest running call, if one caller made all that the server may be working on. */
  private soleCall(): Call | undefined {
    this.forgetOldCalls();
    const calls = this.options.atServer();
    const callers = new Set([...calls.map(({ caller }) => numberOf(caller)), ...this.abandoned.keys()]);
    return callers.size === 1 ? calls.at(-1) : undefined;
  }

  private forgetOldCalls(): void {
    const now = this.options.clock.elapsed();
    for (const [caller, { until }] of this.abandoned) if (until <= now) this.abandoned.delete(caller);
  }
}
