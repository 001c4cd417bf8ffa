import { isObject } from '#shared/json';
import { say } from '#shared/message';
import { sleep, type Clock } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import { onAbort } from '#core/base/signal';
import type { Call, ServerTask } from '#core/calls/call';
import type { Connection, RequestOptions } from '#core/connections/connection';
import { errorAnswer, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { isOver, readTask, relatedTo, type Task } from '#core/protocol/tasks';
import { keyed } from '#core/questions/question';
import type { Scrubber } from '#core/secrets/scrubber';
import type { ServerInstance } from '#core/servers/instance';

const POLL_MS = { least: 100, usual: 1000, most: 30_000 };
const POLLS_PER_TIMEOUT = 4;
const CANCEL_MS = 5000;

/** A call whose turn has come. */
export interface Turn {
  call: Call;
  instance: ServerInstance;
  connection: Connection;
  clock: Clock;
  scrubber: Scrubber;
}

/** Follows a server's task, in either form, until it has the answer that a plain call would have had. */
export class TaskRun implements ServerTask {
  readonly changed = new Emitter();
  private settle: (answer: Answer) => void = () => undefined;
  private fail: (error: unknown) => void = () => undefined;
  private readonly over = new AbortController();
  private readonly asked = new Set<string>();
  private polling: Promise<void> | undefined;
  private isFetchingResult = false;
  private reports = 0;

  constructor(
    private readonly turn: Turn,
    /** Those of the call that made the task. */
    private readonly options: RequestOptions,
    public state: Task,
  ) {}

  async run(): Promise<Answer> {
    const { call, instance, connection } = this.turn;
    const { taskId } = this.state;
    const answered = new Promise<Answer>((resolve, reject) => ([this.settle, this.fail] = [resolve, reject]));
    const stopListening = onAbort(call.signal, () => this.cancel());
    instance.queue.setAside(call);
    // A task may run for hours, and as the breaker's probe it would keep every other call out.
    instance.breaker.release(call);
    const stopFollowing = instance.relay.follow(taskId, {
      call,
      onStatus: (params) => this.take(params),
      onDisconnected: () => void this.refresh(),
    });
    this.state = this.scrubbed(this.state);
    call.options.onTask?.(this);
    this.report();
    void this.keepPolling();
    try {
      const { result, error } = await answered;
      if (error) return { error };
      const plain = relatedTo(null, result);
      return { result: connection.era === 'legacy' ? plain : plain.with({ resultType: 'complete' }) };
    } finally {
      stopListening();
      this.over.abort();
      stopFollowing();
    }
  }

  refresh(): Promise<void> {
    return (this.polling ??= this.request('tasks/get')
      .then(
        ({ result, error }) => {
          // A server may forget a task as it hands out its result.
          if (error && !this.isFetchingResult) this.settle({ error });
          if (result) this.take(result);
        },
        (error: unknown) => {
          // One lost poll says little of a task that may have run for hours. If none comes back, its deadline ends it.
          if (this.turn.instance.supervisor.connection !== this.turn.connection) this.fail(error);
        },
      )
      .finally(() => (this.polling = undefined)));
  }

  /** A task is asked after several times within a `timeout`, whatever its server suggests: silence ends a call. */
  private get pollMs(): number {
    const { pollIntervalMs = POLL_MS.usual } = this.state;
    const most = Math.min(POLL_MS.most, this.turn.call.deadline.timeoutMs / POLLS_PER_TIMEOUT);
    return Math.max(POLL_MS.least, Math.min(pollIntervalMs, most));
  }

  private async keepPolling(): Promise<void> {
    const { signal } = this.over;
    // A task comes without its questions or its result, even if it has them already.
    if (this.state.status !== 'working') await this.refresh();
    for (;;) {
      await sleep(this.turn.clock, this.pollMs, signal);
      if (signal.aborted) return;
      await this.refresh();
    }
  }

  private request(method: string, values = EMPTY_PAYLOAD, signal = this.over.signal): Promise<Answer> {
    const { listener, capabilities, sender } = this.options;
    const params = values.with({ taskId: this.state.taskId });
    return this.turn.connection.request(method, params, { signal, listener, capabilities, sender });
  }

  private take(details: Payload): void {
    const { call, connection } = this.turn;
    const read = readTask(details.value);
    if (!read || this.over.signal.aborted) return;
    const state = this.scrubbed(read);
    const isNews = state.status !== this.state.status || state.statusMessage !== this.state.statusMessage;
    this.state = { ...state, taskId: this.state.taskId };
    // Whoever follows the task itself decides how long to wait. For anyone else it counts as progress.
    if (call.options.onTask) call.deadline.start();
    else call.deadline.extend();
    if (isNews) this.report();
    if (state.status === 'working') return;
    if (connection.era === 'legacy') this.fetchResult();
    else if (isOver(state)) this.settle(this.outcomeIn(details));
    else this.answerQuestions(details.member('inputRequests') ?? EMPTY_PAYLOAD);
  }

  private scrubbed(state: Task): Task {
    return { ...state, statusMessage: state.statusMessage && this.turn.scrubber.scrub(state.statusMessage) };
  }

  private report(): void {
    const { call } = this.turn;
    const message = this.state.statusMessage;
    this.changed.emit();
    if (!call.options.onTask) call.options.onProgress?.(Payload.of({ progress: ++this.reports, message }));
  }

  /** In the core form, this request is also what brings the task's questions. */
  private fetchResult(): void {
    if (this.isFetchingResult) return;
    this.isFetchingResult = true;
    this.request('tasks/result').then(this.settle, this.fail);
  }

  private outcomeIn(details: Payload): Answer {
    const [result, error] = [details.member('result'), details.member('error')];
    if (result) return { result };
    const { status, statusMessage = '' } = this.state;
    return error
      ? { error }
      : errorAnswer(CODE.internalError, say('calls:taskEnded', { status, statusMessage }).message);
  }

  private answerQuestions(requests: Payload): void {
    const { call, instance } = this.turn;
    for (const [key, request] of Object.entries(requests.value)) {
      if (this.asked.has(key) || !isObject(request)) continue;
      this.asked.add(key);
      const { agent } = call.options;
      const params = requests.member(key)?.member('params') ?? EMPTY_PAYLOAD;
      instance.relay
        .ask([call], agent ? keyed(agent, key) : null, String(request.method), params, this.over.signal)
        .then(async ({ result, error }) => {
          // The protocol has no way to send the server an error, so a refusal ends the task.
          if (error) {
            this.cancel({ error });
            return;
          }
          await this.request(
            'tasks/update',
            EMPTY_PAYLOAD.with({ inputResponses: EMPTY_PAYLOAD.with({ [key]: result }) }),
          );
          await this.refresh();
        })
        .catch(this.fail);
    }
  }

  private cancel(answer?: Answer): void {
    const { call, clock } = this.turn;
    if (this.over.signal.aborted) return;
    const patience = new AbortController();
    const stopWaiting = clock.after(CANCEL_MS, () => patience.abort());
    this.request('tasks/cancel', EMPTY_PAYLOAD, patience.signal).then(stopWaiting, stopWaiting);
    if (answer) this.settle(answer);
    else this.fail(call.signal.reason);
  }
}
