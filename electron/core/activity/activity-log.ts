import type { ActivityDetail, ActivityEvent } from '#shared/activity';
import { say } from '#shared/message';
import type { Clock } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import type { Scrubber } from '#core/secrets/scrubber';
import type { CallPayloads } from './payloads';
import { RecentEvents } from './recent-events';
import { scrubDetail } from './scrub-event';

const LINES_PER_SECOND = 1000;

/** Lets a server log a fixed number of lines each second, and reports how many more it wrote. */
class Throttle {
  private seen = 0;

  constructor(
    private readonly clock: Clock,
    private readonly onDropped: (count: number) => void,
    private readonly perSecond = LINES_PER_SECOND,
  ) {}

  admits(): boolean {
    if (this.seen === 0) this.clock.after(1000, () => this.endSecond());
    return ++this.seen <= this.perSecond;
  }

  private endSecond(): void {
    if (this.seen > this.perSecond) this.onDropped(this.seen - this.perSecond);
    this.seen = 0;
  }
}

const REFUSALS_PER_SECOND = 20;

function levelOf(detail: ActivityDetail): ActivityEvent['level'] {
  switch (detail.kind) {
    case 'call':
      if (detail.outcome === 'timeout' || detail.outcome === 'unreachable') return 'error';
      return detail.error === null ? 'info' : 'warning';
    case 'state':
      if (detail.state === 'failed' || detail.state === 'blocked') return 'error';
      return detail.failure ? 'warning' : 'info';
    case 'auth':
      return detail.failure ? 'warning' : 'info';
    case 'sampling':
      return detail.error === null ? 'info' : 'warning';
    case 'breaker':
      return detail.state === 'open' ? 'error' : 'info';
    case 'refresh':
      return detail.versions ? 'info' : 'warning';
    case 'finding':
    case 'sandbox':
      return 'warning';
    case 'stderr':
    case 'protocol':
      return 'info';
  }
}

/** The one way in for everything that happens to a server, and so the one place where events are scrubbed. */
export class ActivityLog {
  readonly recorded = new Emitter<[ActivityEvent, CallPayloads?]>();
  readonly recent = new RecentEvents();
  private readonly throttles = new Map<string, Throttle>();
  private refusals: Throttle | undefined;
  lastId = 0;

  constructor(
    private readonly clock: Clock,
    private readonly scrubber: Scrubber,
  ) {}

  /** A call's `exchange` is only passed on, so it costs nothing unless history is set to keep it. */
  record(server: string, detail: ActivityDetail, exchange?: CallPayloads): void {
    const header = { id: ++this.lastId, time: this.clock.now(), server, level: levelOf(detail) };
    const event: ActivityEvent = Object.assign(header, scrubDetail(this.scrubber, detail));
    this.recent.add(event);
    this.recorded.emit(event, exchange);
  }

  recordOutput(server: string, kind: 'stderr' | 'protocol', text: string): void {
    this.recordThrottled(server, { kind, text });
  }

  /** Records an event whose rate the server decides. */
  recordThrottled(server: string, detail: ActivityDetail): void {
    let throttle = this.throttles.get(server);
    if (!throttle) {
      throttle = new Throttle(this.clock, (count) => {
        this.record(server, { kind: 'protocol', text: say('calls:linesDropped', { count }).message });
      });
      this.throttles.set(server, throttle);
    }
    if (throttle.admits()) this.record(server, detail);
  }

  /** A caller decides their rate. They have a budget of their own, so that a server's output cannot crowd them out. */
  recordRefusal(server: string, detail: ActivityDetail): void {
    this.refusals ??= new Throttle(
      this.clock,
      (count) => {
        this.record(server, { kind: 'protocol', text: say('calls:refusalsDropped', { count }).message });
      },
      REFUSALS_PER_SECOND,
    );
    if (this.refusals.admits()) this.record(server, detail);
  }

  forget(server: string): void {
    this.recent.forget(server);
    this.throttles.delete(server);
  }
}
