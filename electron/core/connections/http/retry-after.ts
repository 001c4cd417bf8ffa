import { failure, FailureError } from '#shared/failure';
import { say } from '#shared/message';
import { sleep, type Clock } from '#core/base/clock';
import { readErrorText } from './bodies';
import { responseError } from './http-failure';

/** So that 0, or a date that has passed, makes no tight loop. */
const SHORTEST_MS = 1000;
/** So that one wrong header does not take a server away for days. */
const LONGEST_MS = 15 * 60_000;
/** Clients give up on a call after a minute. */
const LONGEST_HOLD_MS = 30_000;
const MOST_RESENDS = 3;
const HTTP_DATE = /^[a-z]{3,9},? .*\d\d:\d\d:\d\d/i;

/** The oldest of HTTP's three forms names no zone, and means GMT all the same. */
const readDate = (text: string): number =>
  HTTP_DATE.test(text) ? Date.parse(text.replace(/( GMT)?$/, ' GMT')) : NaN;

/** How long a 429 or 503 asks to be left alone. A date counts from the server's own, because clocks differ. */
export function askedWait({ status, headers }: Response, now: number): number | undefined {
  const value = headers.get('retry-after');
  if (value === null || (status !== 429 && status !== 503)) return undefined;
  const ms = /^\d+(\.\d+)?$/.test(value)
    ? Number(value) * 1000
    : readDate(value) - (readDate(headers.get('date') ?? '') || now);
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(ms, SHORTEST_MS), LONGEST_MS);
}

/** Sends nothing for as long as the server has asked. A request sits out a short pause, and fails at once in a long one. */
export class Pause {
  private asked = { until: 0, status: 0, evidence: new Array<string>() };
  private readonly patienceMs: number;

  /** `timeoutMs` is the least time that a request may have. It spends half of that at most in waiting. */
  constructor(
    private readonly clock: Clock,
    timeoutMs: number,
  ) {
    this.patienceMs = Math.min(timeoutMs / 2, LONGEST_HOLD_MS);
  }

  /** By the date, so that the time in which the machine slept counts. */
  get remainingMs(): number {
    return this.asked.until - this.clock.now();
  }

  async obey(send: () => Promise<Response>, signal: AbortSignal): Promise<Response> {
    const { clock } = this;
    const giveUpAt = clock.now() + this.patienceMs;
    for (let resends = 0; ; resends++) {
      while (this.remainingMs > 0) {
        if (this.asked.until > giveUpAt) throw this.refusal();
        await sleep(clock, this.remainingMs, signal);
        signal.throwIfAborted();
      }
      const response = await send();
      const ms = askedWait(response, clock.now());
      if (ms === undefined) return response;
      const { status } = response;
      const asked = (this.asked = {
        until: Math.max(this.asked.until, clock.now() + ms),
        status,
        evidence: new Array<string>(),
      });
      asked.evidence = responseError(response, await readErrorText(response)).failure.evidence;
      // A 429 turns a request away unread. A 503 may come from a proxy, after the server has run it.
      if (status !== 429 || resends === MOST_RESENDS) throw this.refusal();
    }
  }

  private refusal(): FailureError {
    const { until, status, evidence } = this.asked;
    return new FailureError({
      ...failure('http-error', { status }, evidence),
      nextStep: say('failures:http-error.wait', { seconds: Math.max(Math.ceil(this.remainingMs / 1000), 0) }),
      notBefore: until,
    });
  }
}
