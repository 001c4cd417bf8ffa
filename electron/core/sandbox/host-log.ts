import type { ActivityDetail } from '#shared/activity';
import { say } from '#shared/message';
import { hostAndPort, type Contact, type RefusedContact } from '#shared/sandbox-view';
import type { Clock } from '#core/base/clock';

// A server can invent hosts without end, so everything here is bounded.
const MOST_KEPT = 50;
const QUIET_MS = 60_000;
const MOST_EVENTS = 20;

export interface HostLogOptions {
  clock: Clock;
  record: (detail: ActivityDetail) => void;
  onChange: () => void;
}

/** A host keeps its place, so that a list holds still under the pointer. */
function remember<Kept extends Contact>(kept: Map<string, Kept>, contact: Kept): void {
  kept.set(hostAndPort(contact), contact);
  const [oldest = ''] = kept.keys();
  if (kept.size > MOST_KEPT) kept.delete(oldest);
}

/** The hosts that any instance of one server has reached or been refused. */
export class HostLog {
  private readonly reachedHosts = new Map<string, Contact>();
  private readonly refusedHosts = new Map<string, RefusedContact>();
  /** The refusals that have been recorded in this minute. */
  private readonly recorded = new Set<string>();
  private dropped = 0;

  constructor(private readonly options: HostLogOptions) {}

  get reached(): Contact[] {
    return [...this.reachedHosts.values()];
  }

  get refused(): RefusedContact[] {
    return [...this.refusedHosts.values()];
  }

  noteReached(host: string, port: number): void {
    const contact = { host, port, at: this.options.clock.now() };
    const earlier = this.reachedHosts.get(hostAndPort(contact));
    this.refusedHosts.delete(hostAndPort(contact));
    remember(this.reachedHosts, contact);
    if (!earlier || contact.at - earlier.at > QUIET_MS) this.options.onChange();
  }

  noteRefused(refusal: Omit<RefusedContact, 'at' | 'isDismissed'>, project: string | null): void {
    const { clock, record, onChange } = this.options;
    const key = hostAndPort(refusal);
    const earlier = this.refusedHosts.get(key);
    remember(this.refusedHosts, { ...refusal, at: clock.now(), isDismissed: earlier?.isDismissed ?? false });
    if (!earlier) onChange();
    if (this.recorded.has(key)) return;
    if (this.recorded.size === 0) clock.after(QUIET_MS, () => this.endMinute());
    if (this.recorded.size >= MOST_EVENTS) this.dropped++;
    else {
      this.recorded.add(key);
      record({ kind: 'sandbox', host: refusal.host, port: refusal.port, project });
      onChange();
    }
  }

  /** What this rule would have allowed stays blocked, and is not offered again. */
  dismiss(rule: string): void {
    for (const [key, refusal] of this.refusedHosts)
      if (refusal.rule === rule) this.refusedHosts.set(key, { ...refusal, isDismissed: true });
    this.options.onChange();
  }

  private endMinute(): void {
    const { dropped: count } = this;
    if (count > 0) this.options.record({ kind: 'protocol', text: say('sandbox:dropped', { count }).message });
    this.recorded.clear();
    this.dropped = 0;
  }
}
