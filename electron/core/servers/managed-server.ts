import { isDeepStrictEqual } from 'node:util';
import type { ServerPolicy } from '#shared/config';
import { messageOf } from '#shared/errors';
import type { Failure } from '#shared/failure';
import { say } from '#shared/message';
import { failureOf, type MalwareVerdict, type ServerStatus } from '#shared/server';
import type { ActivityLog } from '#core/activity/activity-log';
import { CallTally } from '#core/activity/call-stats';
import { Breaker } from '#core/calls/breaker';
import type { Attachment } from '#core/calls/call';
import { ListingFile } from '#core/catalog/listing/stored-listing';
import type { ServerEntry } from '#core/config/loaded-config';
import type { Payload } from '#core/base/payload';
import type { Scrubber } from '#core/secrets/scrubber';
import { Link, type LinkOwner, type LinkServices } from './link';
import { ListWatch } from './list-watch';
import { Listing } from './listing';
import { needsRestart } from './needs-restart';

export interface ServerServices extends LinkServices {
  activity: ActivityLog;
  scrubber: Scrubber;
  home: string;
}

export interface ServerEvents {
  onChange: () => void;
  onCatalogChange: () => void;
  onNotification: (method: string, params: Payload) => void;
}

/** One entry of the config, for as long as it is there: its link, its breaker and what it last listed. */
export class ManagedServer {
  /** The shared connection. For a server that is not shared, it serves the catalog, the panel and the commands. */
  readonly link: Link;
  readonly breaker: Breaker;
  readonly listing: Listing;
  readonly tally = new CallTally();
  malware: MalwareVerdict | null = null;
  /** When it entered its present state. */
  since: number;
  private readonly attached = new Map<Attachment, Link>();
  private readonly closing = new Set<Promise<void>>();
  private isOnlyListing = false;
  private isStopping = false;
  private lastState: ServerStatus['state'];

  constructor(
    private readonly services: ServerServices,
    configPath: string,
    readonly name: string,
    public entry: ServerEntry,
    private readonly events: ServerEvents,
  ) {
    const { clock, activity } = services;
    this.since = clock.now();
    // That a server is off when the host starts is no event.
    this.lastState = entry.config.enabled ? 'idle' : 'disabled';
    this.breaker = new Breaker(
      clock,
      () => this.policy.circuit_breaker,
      ({ state, failures }, moved) => {
        if (moved) activity.record(name, { kind: 'breaker', state, failures });
        events.onChange();
      },
    );
    const log = (text: string): void => activity.record(name, { kind: 'protocol', text });
    this.listing = new Listing({
      clock,
      file: new ListingFile(services.home, configPath, name, (error) => log(messageOf(error))),
      scrubber: services.scrubber,
      entry: () => this.entry,
      restores: services.resident,
      record: (detail) => activity.record(name, detail),
      onChange: events.onCatalogChange,
    });
    const lists = new ListWatch({
      clock,
      listing: this.listing,
      log,
      timeoutSeconds: () => this.policy.connect_timeout,
    });
    this.link = new Link(services, {
      ...this.linkOwner(),
      onStatus: (status) => this.statusChanged(status),
      onEstablished: (established, signal) => lists.connected(established, signal),
      onNotification: (method, params) => {
        lists.notified(method);
        events.onNotification(method, params);
      },
    });
  }

  get policy(): ServerPolicy {
    return this.entry.config;
  }

  get status(): ServerStatus {
    return this.link.supervisor.status;
  }

  /** It may have tools that the catalog does not show. */
  get isUnlisted(): boolean {
    const { offering, isRestored } = this.listing;
    return !this.policy.enabled || !offering || (isRestored && this.status.state === 'connecting');
  }

  get links(): Link[] {
    return [this.link, ...this.attached.values()];
  }

  /** What is wrong with agents' own connections, which the server's state does not show. */
  get ownFailures(): { agent: string; failure: Failure }[] {
    return [...this.attached].flatMap(([{ name }, { supervisor }]) => {
      const failure = failureOf(supervisor.status);
      return failure ? [{ agent: name, failure }] : [];
    });
  }

  linkFor(attachment: Attachment | undefined): Link {
    if (this.policy.shared || this.isOff || !attachment || attachment.signal.aborted) return this.link;
    return this.attached.get(attachment) ?? this.attach(attachment);
  }

  /** Closes an agent's own connection, if it has one. */
  detach(attachment: Attachment): void {
    const link = this.attached.get(attachment);
    if (!link) return;
    this.attached.delete(attachment);
    const closed = link.supervisor
      .close({ state: this.isOff ? 'disabled' : 'idle' })
      .finally(() => this.closing.delete(closed));
    this.closing.add(closed);
  }

  /** Brings the server to where its entry says it should be. */
  start(): void {
    const { enabled, lazy } = this.policy;
    const mayWait = !this.services.resident || (lazy && this.listing.fitsEntry && this.link.isUnused);
    if (enabled && !mayWait) {
      this.restart();
      // Agents cannot ask for tools that nobody has listed, so a lazy server runs once to list them.
      this.isOnlyListing = lazy;
      return;
    }
    this.renewAttached();
    void this.link.supervisor.stop({ state: enabled ? 'idle' : 'disabled' });
  }

  /** Connects anew now, lazy or not. */
  restart(): void {
    this.isOnlyListing = false;
    this.renewAttached();
    this.link.restart();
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
      if (entry.config.shared) this.detachAll();
      if (before.lazy && !entry.config.lazy) this.link.supervisor.demand();
      for (const link of this.links) link.policyChanged();
    }
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    this.breaker.reset();
    this.detachAll();
    await Promise.all([
      this.link.supervisor.close({ state: 'disabled' }),
      ...this.closing,
      this.listing.saved(),
    ]);
  }

  private get isOff(): boolean {
    return this.isStopping || !this.policy.enabled;
  }

  private linkOwner(): Pick<LinkOwner, 'name' | 'entry' | 'onVerdict' | 'onLog'> {
    return {
      name: this.name,
      entry: () => this.entry,
      onVerdict: (verdict) => (this.malware = verdict),
      onLog: (kind, text) => this.services.activity.recordOutput(this.name, kind, text),
    };
  }

  private attach(attachment: Attachment): Link {
    let lastState: ServerStatus['state'] = 'idle';
    const owner: LinkOwner = {
      ...this.linkOwner(),
      onStatus: (status) => {
        if (status.state !== lastState) this.ownStateChanged(attachment.name, status);
        lastState = status.state;
        this.events.onChange();
      },
      onEstablished: ({ offering, notes }) => {
        // With the shared link at rest, this is the only sight of the server's tools.
        if (!this.link.supervisor.connection) this.listing.replace(offering, notes, 'reconnected');
      },
      onNotification: (method, params) => attachment.onNotification(this.name, method, params),
    };
    const link = new Link(this.services, owner, attachment);
    this.attached.set(attachment, link);
    attachment.signal.addEventListener('abort', () => this.detach(attachment));
    return link;
  }

  /** Calls that wait and subscriptions go on to a new connection. The others connect again when they are needed. */
  private renewAttached(): void {
    for (const [attachment, link] of this.attached) {
      if (link.isUnused || this.isOff || this.policy.shared) this.detach(attachment);
      else link.restart();
    }
  }

  /** Only a line of the log: a `state` event would be taken for the whole server's. */
  private ownStateChanged(agent: string, status: ServerStatus): void {
    if (this.isStopping) return;
    const cause = failureOf(status)?.summary.message ?? '';
    const text = say('calls:own.state', { agent, state: status.state, cause }).message.trimEnd();
    this.services.activity.record(this.name, { kind: 'protocol', text });
  }

  private detachAll(): void {
    for (const attachment of this.attached.keys()) this.detach(attachment);
  }

  private statusChanged(status: ServerStatus): void {
    const { clock, activity } = this.services;
    const isNewState = status.state !== this.lastState;
    // The start of a retry is no news: its failure was recorded when the wait began.
    const isNewFailure = 'retry' in status ? status.retry?.at != null : failureOf(status) !== null;
    if (isNewState) this.since = clock.now();
    this.lastState = status.state;
    if ((isNewState || isNewFailure) && !this.isStopping)
      activity.record(this.name, { kind: 'state', state: status.state, failure: failureOf(status) });
    if (status.state === 'connected') this.breaker.allowProbe();
    this.events.onChange();
    if (status.state === 'connected' && this.isOnlyListing) {
      this.isOnlyListing = false;
      clock.after(0, () => this.link.restIfUnused());
    }
  }
}
