import { messageOf } from '#shared/errors';
import { FailureError, type Failure } from '#shared/failure';
import { LIMITS } from '#shared/limits';
import { InFlight } from '#core/base/in-flight';
import { Payload } from '#core/base/payload';
import { isTooLarge, notificationText, requestText, type Answer } from '#core/protocol/codec';
import { META, metaOf, stamp, withoutMeta, type Envelope } from '#core/protocol/meta';
import { factsOf } from '#core/protocol/methods';
import type { Listener, RequestOptions } from '../connection';
import { dropped, excerpt, notMcp, tooLarge } from '../failures';
import type { Log } from '../throttled-log';
import type { OutgoingRequest, Channel, Receiver } from './channel';
import { ownId, type Incoming } from './messages';
import { NamelessErrors } from './nameless-errors';
import { ServerRequests } from './server-requests';
import type { Tapping } from './tap';

interface PendingRequest {
  call: OutgoingRequest;
  resolve: (answer: Answer) => void;
  reject: (error: unknown) => void;
  onAbort: () => void;
}

const BACKLOG = `the server has left ${LIMITS.waitingCalls} messages or ${LIMITS.messageBytes / 2 ** 20} MiB unread`;

/** Talaria's end of a JSON-RPC conversation: it matches answers to calls and routes all else. */
export class Peer implements Receiver {
  readonly lost: Promise<Failure | null>;
  readonly released: Promise<void>;
  private readonly life = new AbortController();
  private lastOverlapped = false;
  private readonly waiting = new InFlight<PendingRequest>();
  private readonly serverRequests = new ServerRequests((text) => void this.send(text));
  private readonly namelessErrors = new NamelessErrors();
  private announceLoss?: (failure: Failure | null) => void;
  private readonly onLateAnswer = new Map<number, () => void>();
  private nextId = 1;
  private readonly undelivered = { messages: 0, length: 0 };

  constructor(
    readonly channel: Channel,
    readonly listener: Listener,
    readonly log: Log,
    private readonly tap: Tapping = () => undefined,
  ) {
    this.lost = new Promise((resolve) => (this.announceLoss = resolve));
    this.released = this.lost.then(() => channel.close());
    channel.start(this);
  }

  /** Aborts when the connection ends, with the error that its calls fail with. */
  get ended(): AbortSignal {
    return this.life.signal;
  }

  request(method: string, params: Payload, options: RequestOptions, envelope?: Envelope): Promise<Answer> {
    return new Promise((resolve, reject) => {
      options.signal.throwIfAborted();
      this.ended.throwIfAborted();
      const id = this.nextId++;
      const text = requestText(id, method, stamp(params, envelope, options.onProgress && id));
      if (isTooLarge(text)) throw tooLarge();
      const isAlone = this.waiting.size === 0 && !this.lastOverlapped;
      this.lastOverlapped = this.waiting.size > 0;
      const call = { id, method, params, options, envelope, text, isAlone, status: undefined };
      const onAbort = (): void => this.cancel(call);
      this.waiting.add({ call, resolve, reject, onAbort });
      options.signal.addEventListener('abort', onAbort);
      this.tap()?.called(call);
      this.channel.call(call);
    });
  }

  notify(method: string, params: Payload, envelope?: Envelope): Promise<void> {
    return this.send(notificationText(method, stamp(params, envelope)));
  }

  receive(message: Incoming, origin?: OutgoingRequest): void {
    if (this.ended.aborted) return;
    this.tap()?.received(message, origin ?? this.callNamedIn(message));
    switch (message.kind) {
      case 'answer':
        this.settle(message.id ?? origin?.id ?? this.soleCallRefusedBy(message.answer), message.answer);
        break;
      case 'request': {
        const listener = origin?.options.listener ?? this.listener;
        void this.serverRequests.serve(message.id, message.method, message.params, listener);
        break;
      }
      case 'notification':
        try {
          this.route(message.method, message.params, origin);
        } catch (error) {
          this.log('protocol', `Could not handle ${excerpt(message.method)}: ${messageOf(error)}`);
        }
        break;
      case 'junk':
        this.log('protocol', `Not JSON-RPC: ${excerpt(message.text)}`);
    }
  }

  isWaiting(id: number): boolean {
    return this.waitingFor(id) !== undefined;
  }

  fail(id: number | 'all', error: unknown): void {
    for (const each of id === 'all' ? [...this.waiting].map(({ call }) => call.id) : [id]) {
      const waiting = this.take(each);
      if (waiting) this.tap()?.failed(waiting.call, error);
      waiting?.reject(error);
    }
  }

  /** `null` closes the connection on purpose. */
  lose(failure: Failure | null): void {
    if (this.ended.aborted) return;
    const error = failure ? new FailureError(failure) : dropped('closed');
    this.announceLoss?.(failure);
    this.fail('all', error);
    this.life.abort(error);
    this.serverRequests.withdrawAll();
  }

  private async send(text: string): Promise<void> {
    if (this.ended.aborted) return;
    this.namelessErrors.sentOtherMessage(this.nextId);
    const { undelivered } = this;
    undelivered.messages++;
    undelivered.length += text.length;
    const onDelivery = this.tap()?.sent(text);
    try {
      if (isTooLarge(text)) throw tooLarge();
      // A server that asks and asks, but takes no answers, must not make them pile up.
      if (undelivered.messages > LIMITS.waitingCalls || undelivered.length > LIMITS.messageBytes)
        throw new Error(BACKLOG);
      const status = await this.channel.send(text);
      onDelivery?.(status);
    } catch (error) {
      onDelivery?.(undefined, error);
      this.log('protocol', `A message was not delivered: ${messageOf(error)}`);
    } finally {
      undelivered.messages--;
      undelivered.length -= text.length;
    }
  }

  private waitingFor(id: number | null): PendingRequest | undefined {
    return this.waiting.find(({ call }) => call.id === id);
  }

  private take(id: number): PendingRequest | undefined {
    const waiting = this.waitingFor(id);
    if (!waiting) return undefined;
    this.waiting.delete(waiting);
    waiting.call.options.signal.removeEventListener('abort', waiting.onAbort);
    return waiting;
  }

  private callOf(id: unknown): OutgoingRequest | undefined {
    return this.waitingFor(ownId(id))?.call;
  }

  private callNamedIn(message: Incoming): OutgoingRequest | undefined {
    if (message.kind === 'answer') return this.callOf(message.id ?? this.soleCallRefusedBy(message.answer));
    return message.kind === 'notification' ? this.callOf(message.params.value.progressToken) : undefined;
  }

  private cancel(call: OutgoingRequest): void {
    const { expectLateAnswer, signal } = call.options;
    if (expectLateAnswer && this.onLateAnswer.size < LIMITS.waitingCalls)
      this.onLateAnswer.set(call.id, expectLateAnswer());
    this.fail(call.id, signal.reason);
    if (!this.channel.abandon(call) || factsOf(call.method).isUncancellable) return;
    this.namelessErrors.gaveUpCall();
    void this.notify('notifications/cancelled', Payload.of({ requestId: call.id }), call.envelope);
  }

  /** Over streamable HTTP, each call's answer comes on its own stream. */
  private soleCallRefusedBy(answer: Answer | null): number | undefined {
    const isCertain = this.channel.view.transport !== 'http' && this.namelessErrors.mustBeAboutAWaitingCall;
    if (!answer?.error || !isCertain) return undefined;
    const calls = [...this.waiting].filter(({ call }) => call.method !== 'subscriptions/listen');
    return calls.length === 1 ? calls[0]?.call.id : undefined;
  }

  private settle(id: number | undefined, answer: Answer | null): void {
    if (id === undefined) {
      this.log(
        'protocol',
        `An answer to no request: ${excerpt((answer?.error ?? answer?.result)?.text ?? '')}`,
      );
      return;
    }
    const waiting = this.take(id);
    if (!waiting) this.onLateAnswer.get(id)?.();
    if (!waiting) this.onLateAnswer.delete(id);
    this.namelessErrors.answered(id, waiting !== undefined);
    if (answer) waiting?.resolve(answer);
    else waiting?.reject(notMcp('noResult'));
  }

  private route(method: string, params: Payload, origin?: OutgoingRequest): void {
    if (method === 'notifications/progress') {
      this.callOf(params.value.progressToken)?.options.onProgress?.(params);
    } else if (method === 'notifications/cancelled') {
      this.serverRequests.withdraw(params.source('requestId') ?? '');
      // This is also how a stateless server ends a subscription over a pipe.
      const call = this.callOf(params.value.requestId);
      if (call?.method === 'subscriptions/listen') this.fail(call.id, dropped('subscriptionEnded'));
    } else if (META.subscription in metaOf(params)) {
      const subscription = this.callOf(metaOf(params)[META.subscription]) ?? origin;
      subscription?.options.listener?.onNotification(method, withoutMeta(params, META.subscription));
    } else {
      if (method === 'notifications/message') this.log('protocol', logLine(params));
      (origin?.options.listener ?? this.listener).onNotification(method, params);
    }
  }
}

function logLine(params: Payload): string {
  const { level, logger, data } = params.value;
  const label = [level, logger].filter((part) => typeof part === 'string').join(' ');
  return excerpt(`[${label}] ${typeof data === 'string' ? data : (params.source('data') ?? '')}`);
}
