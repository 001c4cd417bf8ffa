import { randomUUID } from 'node:crypto';
import type { Cancel, Clock } from '#core/base/clock';
import type { AgentRequest } from '../messages';
import type { ResumableCall } from './resumable-call';

const PARKED_MS = 10 * 60_000;
const MOST_PARKED = 100;

const subjectOf = ({ method, params: { value } }: AgentRequest): string =>
  JSON.stringify([method, value.name, value.uri]);

/** The calls of one session that wait for a retry. A state is random, works once, and says nothing. */
export class ParkedCalls {
  private readonly parked = new Map<string, { call: ResumableCall; subject: string; cancelExpiry: Cancel }>();

  constructor(private readonly clock: Clock) {}

  /** Returns the `requestState` that takes the call up again. */
  park(call: ResumableCall, request: AgentRequest): string {
    const [oldest] = this.parked.keys();
    if (oldest && this.parked.size >= MOST_PARKED) this.abandon(oldest);
    const state = randomUUID();
    const cancelExpiry = this.clock.after(PARKED_MS, () => this.abandon(state));
    this.parked.set(state, { call, subject: subjectOf(request), cancelExpiry });
    return state;
  }

  take(state: unknown, request: AgentRequest): ResumableCall | undefined {
    const isKnown = typeof state === 'string' && this.parked.get(state)?.subject === subjectOf(request);
    return isKnown ? this.remove(state) : undefined;
  }

  abandonAll(): void {
    for (const state of this.parked.keys()) this.abandon(state);
  }

  private abandon(state: string): void {
    this.remove(state)?.controller.abort();
  }

  private remove(state: string): ResumableCall | undefined {
    const entry = this.parked.get(state);
    this.parked.delete(state);
    entry?.cancelExpiry();
    return entry?.call;
  }
}
