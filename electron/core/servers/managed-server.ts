import { isDeepStrictEqual } from 'node:util';
import type { ServerPolicy } from '#shared/config';
import { failureOf, type MalwareVerdict, type ServerStatus } from '#shared/server';
import type { ActivityLog } from '../activity/activity-log';
import { CallTally } from '../activity/call-stats';
import { Breaker } from '../calls/breaker';
import type { ServerEntry } from '../config/loaded-config';
import { Link, type LinkServices } from './link';
import { Listing } from './listing';
import { needsRestart } from './needs-restart';

export interface ServerServices extends LinkServices {
  activity: ActivityLog;
}

export interface ServerEvents {
  onChange: () => void;
  onCatalogChange: () => void;
}

/** One entry of the config, for as long as it is there: its link, its breaker and what it last listed. */
export class ManagedServer {
  readonly link: Link;
  readonly breaker: Breaker;
  readonly listing: Listing;
  readonly tally = new CallTally();
  malware: MalwareVerdict | null = null;
  /** When it entered its present state. */
  since: number;
  private lastState: ServerStatus['state'] = 'idle';

  constructor(
    private readonly services: ServerServices,
    readonly name: string,
    public entry: ServerEntry,
    private readonly events: ServerEvents,
  ) {
    const { clock, activity } = services;
    this.since = clock.now();
    this.breaker = new Breaker(
      clock,
      () => this.policy.circuit_breaker,
      ({ state, failures }, moved) => {
        if (moved) activity.record(name, { kind: 'breaker', state, failures });
        events.onChange();
      },
    );
    this.listing = new Listing({
      clock,
      timeoutSeconds: () => this.policy.connect_timeout,
      record: (detail) => activity.record(name, detail),
      onChange: events.onCatalogChange,
    });
    this.link = new Link(services, {
      entry: () => this.entry,
      onStatus: (status) => this.statusChanged(status),
      onVerdict: (verdict) => (this.malware = verdict),
      onEstablished: (established, signal) => this.listing.connected(established, signal),
      onNotification: (method) => this.listing.notified(method),
      onLog: (kind, text) => activity.recordOutput(name, kind, text),
    });
  }

  get policy(): ServerPolicy {
    return this.entry.config;
  }

  get status(): ServerStatus {
    return this.link.supervisor.status;
  }

  /** Brings the server to where its entry says it should be. */
  start(): void {
    if (!this.policy.enabled) void this.link.supervisor.stop({ state: 'disabled' });
    else if (this.services.resident) this.link.restart();
  }

  /** Applies an edited entry, and disturbs the connection only if the edit concerns it. */
  update(entry: ServerEntry): void {
    const before = this.entry.config;
    this.entry = entry;
    if (isDeepStrictEqual(before, entry.config)) return;
    const isInTrouble = failureOf(this.status) !== null;
    if (before.enabled !== entry.config.enabled || needsRestart(before, entry.config) || isInTrouble) {
      this.breaker.reset();
      this.malware = null;
      this.start();
    } else {
      this.link.supervisor.policyChanged();
      this.link.queue.advance();
    }
  }

  stop(): Promise<void> {
    this.breaker.reset();
    return this.link.supervisor.stop({ state: 'disabled' });
  }

  private statusChanged(status: ServerStatus): void {
    const { clock, activity } = this.services;
    const isNewState = status.state !== this.lastState;
    // The start of a retry is no news: its failure was recorded when the wait began.
    const isNewFailure = 'retry' in status ? status.retry?.at != null : failureOf(status) !== null;
    if (isNewState) this.since = clock.now();
    this.lastState = status.state;
    if (isNewState || isNewFailure)
      activity.record(this.name, { kind: 'state', state: status.state, failure: failureOf(status) });
    if (status.state === 'connected') this.breaker.allowProbe();
    this.events.onChange();
  }
}
