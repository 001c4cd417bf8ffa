import type { ServerResponse } from 'node:http';
import type { Cancel, Clock } from '#core/base/clock';
import { InFlight } from '#core/base/in-flight';
import type { Conversation } from '../conversation';
import { HttpExchange } from './exchange';

/** Many clients do not recover from an expired session, so one that is merely quiet is kept for long. */
const IDLE_MS = 8 * 60 * 60_000;
/** A stateless agent never says that it has left, and loses only its own connections by expiring. */
const STATELESS_IDLE_MS = 30 * 60_000;
/** A client that is still there reopens its stream within a few seconds. */
const VANISHED_MS = 10_000;
const KEEP_ALIVE_MS = 15_000;

export type SessionKind = 'streamable' | 'sse' | 'stateless';

/** A session over HTTP, which has to work out for itself when its agent is gone. */
export class HttpSession {
  /** The stream for what belongs to no request. */
  standing: HttpExchange | undefined;
  lastActiveAt: number;
  private readonly exchanges = new InFlight<HttpExchange>();
  private hasLostStream = false;
  private cancelCheck: Cancel | undefined;
  private cancelKeepAlive: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    readonly kind: SessionKind,
    readonly conversation: Conversation,
  ) {
    this.lastActiveAt = clock.elapsed();
    this.checkAfter(this.patienceMs);
    conversation.session.ended.addEventListener('abort', () => {
      this.cancelCheck?.();
      this.cancelKeepAlive?.();
      this.standing?.finish(null);
    });
  }

  get isIdle(): boolean {
    return this.exchanges.size === 0;
  }

  exchangeFor(response: ServerResponse): HttpExchange {
    const exchange = new HttpExchange(response, this.conversation.session.backlog, () => {
      this.exchanges.delete(exchange);
      this.lastActiveAt = this.clock.elapsed();
    });
    this.exchanges.add(exchange);
    this.hasLostStream = false;
    this.cancelKeepAlive ??= this.clock.after(KEEP_ALIVE_MS, () => this.keepAlive());
    return exchange;
  }

  /** A new stream replaces the last, whose client may be gone without a word. */
  openStream(response: ServerResponse): HttpExchange {
    this.standing?.finish(null);
    const stream = (this.standing = this.exchangeFor(response));
    stream.onHangUp(() => {
      this.hasLostStream = true;
      if (this.kind === 'sse') this.end();
      else this.checkAfter(VANISHED_MS);
    });
    return stream;
  }

  end(): void {
    this.conversation.session.end();
  }

  private get patienceMs(): number {
    if (this.hasLostStream) return VANISHED_MS;
    return this.kind === 'stateless' ? STATELESS_IDLE_MS : IDLE_MS;
  }

  /** The timer is not reset by each request. It looks, when it fires, at what has happened since. */
  private checkAfter(ms: number): void {
    this.cancelCheck?.();
    this.cancelCheck = this.clock.after(ms, () => {
      const remainingMs = this.patienceMs - (this.isIdle ? this.clock.elapsed() - this.lastActiveAt : 0);
      if (remainingMs > 0) this.checkAfter(Math.ceil(remainingMs));
      else this.end();
    });
  }

  private keepAlive(): void {
    for (const exchange of this.exchanges) exchange.keepAlive();
    this.cancelKeepAlive = this.isIdle ? undefined : this.clock.after(KEEP_ALIVE_MS, () => this.keepAlive());
  }
}
