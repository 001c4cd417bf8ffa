import { say } from '#shared/message';
import { isAtLeast, isLogLevel, LOG_LEVEL_META } from '#core/call-path/log-levels';
import type { Cancel } from '#core/base/clock';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import { Aborter, onAbort } from '#core/base/signal';
import { notificationText, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { metaOf } from '#core/protocol/meta';
import { progressRelay, type Job, type OpenRequest } from '../job';
import { refusal } from '../messages';
import { offer } from '../outlet';
import type { Session } from '../session';

interface WantedInput {
  request: Payload;
  resolve: (answer: Answer) => void;
}

/** A request of the agent's ends with the call's answer, or with what the call needs before it can go on. */
export type Leg = { answer: Answer; needs?: never } | { needs: Payload; answer?: never };

/**
 * A stateless agent cannot be sent a request. So when a server asks it something, the call keeps running,
 * the agent's request ends with `input_required`, and its retry takes the same call up again.
 */
export class ResumableCall {
  readonly controller = new Aborter();
  private readonly wanted = new Map<string, WantedInput>();
  /** Responses that came with the present request, each good for one question. */
  private given = new Map<string, Payload>();
  private present: { request: OpenRequest; onProgress: Job['options']['onProgress'] } | undefined;
  private answering: Promise<Answer> | undefined;
  private interrupt: (() => void) | undefined;
  private cancelGathering: Cancel | undefined;
  private asked = 0;

  constructor(
    private readonly session: Session,
    private readonly run: (job: Job) => Promise<Answer>,
  ) {}

  /** Starts the call, or takes it up again. */
  async continueWith(request: OpenRequest): Promise<Leg> {
    const unlink = onAbort(request.controller.signal, () => this.controller.abort());
    const interrupted = new Promise<undefined>((resolve) => (this.interrupt = () => resolve(undefined)));
    this.present = { request, onProgress: progressRelay(request) };
    this.take(request.params.member('inputResponses') ?? EMPTY_PAYLOAD);
    try {
      const answer = await Promise.race([(this.answering ??= this.run(this.jobFor(request))), interrupted]);
      if (answer) return { answer };
      const requests = [...this.wanted].map(([key, wanted]) => [key, wanted.request] as const);
      return { needs: EMPTY_PAYLOAD.with(Object.fromEntries(requests)) };
    } finally {
      unlink();
      this.cancelGathering?.();
      this.present = undefined;
    }
  }

  private jobFor({ method, params }: OpenRequest): Job {
    const { session, controller } = this;
    const isRetry = 'inputResponses' in params.value || 'requestState' in params.value;
    return {
      session,
      method,
      controller,
      caller: session.callerOfRequest(),
      // The server hears only the responses that have passed through Talaria's limits.
      params: isRetry ? params.with({ inputResponses: undefined, requestState: undefined }) : params,
      options: {
        signal: controller.signal,
        onProgress: (progress) => this.present?.onProgress?.(progress),
        onNotification: (_, message) => this.log(message),
        agent: { capabilities: session.agent.capabilities, ask: (...question) => this.ask(...question) },
      },
    };
  }

  private take(responses: Payload): void {
    this.given = new Map();
    for (const key of Object.keys(responses.value)) {
      const result = responses.member(key);
      const wanted = this.wanted.get(key);
      if (result && wanted) wanted.resolve({ result });
      else if (result) this.given.set(key, result);
    }
    if (this.wanted.size > 0) this.gather();
  }

  private ask(method: string, params: Payload, signal: AbortSignal, named?: string): Promise<Answer> {
    const key = named ?? `input_${++this.asked}`;
    const result = this.given.get(key);
    this.given.delete(key);
    if (result) return Promise.resolve({ result });

    return new Promise((resolve) => {
      const links: Cancel[] = [];
      const settle = (answer: Answer): void => {
        this.wanted.delete(key);
        for (const unlink of links) unlink();
        resolve(answer);
      };
      const withdraw = (): void => settle(refusal(CODE.internalError, say('errors:cancelled')));
      this.wanted.set(key, { request: Payload.of({ method }).with({ params }), resolve: settle });
      links.push(onAbort(signal, withdraw), onAbort(this.controller.signal, withdraw));
      this.gather();
    });
  }

  /** The questions of one round arrive one by one, and should reach the agent together. */
  private gather(): void {
    this.cancelGathering?.();
    this.cancelGathering = this.session.services.clock.after(0, () => {
      if (this.wanted.size > 0) this.interrupt?.();
    });
  }

  private log(message: Payload): void {
    const request = this.present?.request;
    const level = request && metaOf(request.params)[LOG_LEVEL_META];
    if (isLogLevel(level) && isAtLeast(message.value.level, level))
      offer(request?.outlet, notificationText('notifications/message', message.text));
  }
}
