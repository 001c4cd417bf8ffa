import { setMaxListeners } from 'node:events';
import { sleep, type Cancel, type Clock } from '#core/base/clock';
import { dropped, failureIn, hasCause } from '../failures';
import type { OutgoingRequest, Channel, Receiver, SessionKeeper } from '../rpc/channel';
import { parseMessages } from '../rpc/messages';
import type { Log } from '../throttled-log';
import { within } from '#core/base/waiting';
import { discard, isEventStream, readErrorText, readText } from './bodies';
import { EventCursor } from './event-cursor';
import type { HttpClient } from './http-client';
import { isGone, networkError, responseError } from './http-failure';
import { RemoteSession, POST_HEADERS } from './http-session';
import { statelessHeaders } from './mcp-headers';
import { keepStandingStream } from './standing-stream';

const GOODBYE_MS = 1000;
const RENEWAL_MS = 60_000;
// What a server sends before its stream is open is lost, but some send no headers until their first event.
const STREAM_HEADERS_MS = 500;
// Letting a stream end by itself after its answer keeps the socket for the next call.
const LINGER_MS = 1000;

/** Statuses whose body may be the server's own answer, as opposed to a refusal to take the request. */
const mayCarryAnswer = ({ status }: Response): boolean =>
  status >= 400 && status < 500 && ![401, 403, 405, 406, 408, 413, 415, 429].includes(status);

/** Streamable HTTP: each message is a POST, answered with JSON or with a stream of events. */
export class StreamableChannel implements Channel {
  readonly view: Channel['view'] = { transport: 'http', pid: null, variables: [] };
  private readonly life = new AbortController();
  private readonly exchanges = new Map<OutgoingRequest, AbortController>();
  private readonly posted = new WeakSet<OutgoingRequest>();
  private session = new RemoteSession();
  private keeper?: SessionKeeper;
  private renewal?: Promise<void>;
  private standingStream?: AbortController;
  private receiver!: Receiver;

  constructor(
    private readonly client: HttpClient,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    setMaxListeners(0, this.life.signal);
  }

  get isPaused(): boolean {
    return this.client.isPaused;
  }

  start(receiver: Receiver): void {
    this.receiver = receiver;
  }

  call(call: OutgoingRequest): void {
    const exchange = new AbortController();
    this.exchanges.set(call, exchange);
    this.exchange(call, exchange.signal)
      .catch((error: unknown) => {
        if (isGone(error)) this.receiver.lose(error.failure);
        this.receiver.fail(call.id, networkError(error, this.client.url));
      })
      .finally(() => this.exchanges.delete(call));
  }

  abandon(call: OutgoingRequest): boolean {
    this.exchanges.get(call)?.abort();
    // To a stateless server, the closed stream is the cancellation.
    return !call.envelope && this.posted.has(call);
  }

  async send(body: string): Promise<number> {
    const headers = { ...POST_HEADERS, ...this.session.headers };
    const response = await this.client.send({ method: 'POST', headers, body, signal: this.life.signal });
    if (!response.ok) throw responseError(response, await readErrorText(response));
    await discard(response);
    return response.status;
  }

  keepSession(keeper: SessionKeeper): Promise<void> {
    this.keeper = keeper;
    return this.openStandingStream(keeper);
  }

  async close(): Promise<void> {
    for (const each of [this.life, this.standingStream, ...this.exchanges.values()]) each?.abort();
    if (this.session.id && !this.isPaused) {
      const goodbye = new AbortController();
      const request = { headers: this.session.headers, signal: goodbye.signal };
      const sent = this.client.send({ ...request, method: 'DELETE' }, 0);
      await within(this.clock, GOODBYE_MS, sent).catch(() => undefined);
      goodbye.abort();
    }
    this.client.close();
  }

  private async exchange(call: OutgoingRequest, signal: AbortSignal, mayRenew = true): Promise<void> {
    const isHandshake = call.method === 'initialize';
    if (!isHandshake) await this.renewal;
    let session = isHandshake || call.envelope ? new RemoteSession() : this.session;
    const own = call.envelope ? statelessHeaders(call, call.envelope.version) : session.headers;
    this.posted.add(call);
    const headers = { ...POST_HEADERS, ...own };
    const onStatus = (status: number): void => void (call.status = status);
    const response = await this.client.send({ method: 'POST', headers, body: call.text, signal, onStatus });
    if (isHandshake && response.ok)
      session = this.session = new RemoteSession(response.headers.get('mcp-session-id'));

    if (isEventStream(response)) return this.followStream(call, session, response, signal);
    const body = await (response.ok ? readText(response) : readErrorText(response));
    if (!response.ok && (await session.isExpiredBy({ response, body, id: call.id }, this.client, signal))) {
      // The server turned the call away unread, so sending it again cannot run it twice.
      this.posted.delete(call);
      if (!mayRenew) throw responseError(response, body);
      this.renew(session);
      return this.exchange(call, signal, false);
    }
    if (response.ok) this.deliver(body, call, session);
    else if (mayCarryAnswer(response)) this.deliverRefusal(body, call, response);
    if (this.receiver.isWaiting(call.id)) throw responseError(response, body);
  }

  private deliver(text: string, call: OutgoingRequest, session: RemoteSession): void {
    for (const message of parseMessages(text)) {
      if (call.method === 'initialize' && message.kind === 'answer' && message.answer)
        session.agreeOn(message.answer);
      this.receiver.receive(message, call);
    }
  }

  /** Servers put any id on the error for a request they could not read. A 404 is an answer only with the call's own. */
  private deliverRefusal(body: string, call: OutgoingRequest, { status }: Response): void {
    const [message] = parseMessages(body);
    if (message?.kind === 'answer' && message.answer?.error && (status !== 404 || message.id === call.id))
      this.receiver.receive({ ...message, id: call.id });
  }

  /** Reads a call's events until its answer. A stream that ends early is resumed if it can be; the call is never posted again. */
  private async followStream(
    call: OutgoingRequest,
    session: RemoteSession,
    first: Response,
    signal: AbortSignal,
  ): Promise<void> {
    const cursor = new EventCursor();
    let stopLingering: Cancel | undefined;
    const onData = (data: string): void => {
      this.deliver(data, call, session);
      if (!this.receiver.isWaiting(call.id))
        stopLingering ??= this.clock.after(LINGER_MS, () => this.exchanges.get(call)?.abort());
    };
    // Some servers of the older HTTP+SSE kind open their stream for a POST too, and never answer on it.
    const onEndpoint = (): void => {
      if (!this.keeper && this.receiver.isWaiting(call.id)) throw responseError(first, '');
    };

    for (let response = first, resumed = 0; ; resumed++) {
      const end = await cursor.read(response, onData, onEndpoint).then(
        () => dropped('unanswered'),
        (error: unknown) => networkError(error, this.client.url),
      );
      stopLingering?.();
      if (!this.receiver.isWaiting(call.id)) return;
      if (call.envelope || !cursor.canResume || hasCause(end, 'message-too-large')) throw end;
      if (cursor.hasRetry || resumed > 0) await sleep(this.clock, cursor.delay(0), signal);
      const headers = { ...session.headers, ...cursor.headers };
      response = await this.client.send({ method: 'GET', headers, signal });
      if (!isEventStream(response)) {
        await discard(response);
        throw end;
      }
    }
  }

  /** However many requests find a session expired, it is renewed once. */
  private renew(expired: RemoteSession): void {
    const { keeper } = this;
    if (!keeper || this.renewal || expired !== this.session) return;
    this.log('protocol', 'The session expired; opening a new one');
    this.standingStream?.abort();
    const cancelDeadline = this.clock.after(RENEWAL_MS, () =>
      this.receiver.lose(dropped('sessionNotRenewed').failure),
    );
    this.renewal = keeper
      .renew()
      .then(() => this.openStandingStream(keeper))
      .catch((error: unknown) => this.receiver.lose(failureIn(error)))
      .finally(() => {
        cancelDeadline();
        this.renewal = undefined;
      });
  }

  private async openStandingStream({ onGap }: SessionKeeper): Promise<void> {
    if (this.life.signal.aborted) return;
    const { client, clock, session, receiver } = this;
    this.standingStream = new AbortController();
    const { signal } = this.standingStream;
    const onExpired = (): void => this.renew(session);
    const answered = new Promise<void>((onAnswered) => {
      void keepStandingStream({ client, clock, session, receiver, signal, onAnswered, onGap, onExpired });
    });
    await within(clock, STREAM_HEADERS_MS, answered);
  }
}
