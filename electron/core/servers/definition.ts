import { isDeepStrictEqual } from 'node:util';
import type { HeldTool, Offering } from '#shared/catalog';
import type { ServerPolicy } from '#shared/config';
import { messageOf } from '#shared/errors';
import { failureOf, type MalwareVerdict, type ServerStatus } from '#shared/server';
import { serverId } from '#shared/server-id';
import { CallTally } from '#core/activity/call-stats';
import type { Payload } from '#core/base/payload';
import type { CallerSession } from '#core/calls/call';
import { ListingFile } from '#core/catalog/listing/stored-listing';
import type { ServerEntry } from '#core/config/loaded-config';
import { HostLog } from '#core/sandbox/host-log';
import { ServerInstance, type InstanceOwner, type ServerServices } from './instance';
import { InstanceLists } from './instance-lists';
import { Listing } from './listing';
import { needsRestart } from './needs-restart';
import { isLasting, keyOf, placeOf, runsAlone, type InstanceKey } from './scopes';
import { StateLog } from './state-log';

/** The file that defines a server, and the project whose file it is, if any. */
export interface ServerOrigin {
  file: string;
  project: string | null;
}

export interface ServerEvents {
  onChange: () => void;
  onCatalogChange: () => void;
  onNotification: (instance: ServerInstance, method: string, params: Payload) => void;
}

/** One entry of a config, for as long as it is there: its pins and stored lists, and its instances. */
export class ServerDefinition {
  readonly id: string;
  /**
   * The instance that always exists. It serves the whole machine, or else the callers with no project.
   * For a project's own server, it serves that project.
   */
  readonly primary: ServerInstance;
  readonly listing: Listing;
  readonly tally = new CallTally();
  readonly log: StateLog;
  readonly hosts: HostLog;
  /** The projects that have called it. Two are enough to know that it is shared. */
  readonly calledFrom = new Set<string>();
  malware: MalwareVerdict | null = null;
  private readonly others = new Map<InstanceKey, ServerInstance>();
  private readonly lists: InstanceLists;
  private readonly owner: InstanceOwner;
  private readonly closing = new Set<Promise<void>>();
  private isStopping = false;

  constructor(
    private readonly services: ServerServices,
    readonly origin: ServerOrigin,
    readonly name: string,
    public entry: ServerEntry,
    private readonly events: ServerEvents,
  ) {
    const { clock, activity } = services;
    const id = (this.id = serverId(name, origin.project));
    const logError = (error: unknown): void =>
      activity.record(id, { kind: 'protocol', text: messageOf(error) });
    this.log = new StateLog(clock, activity, id, entry.config.enabled);
    this.hosts = new HostLog({
      clock,
      record: (detail) => activity.record(id, detail),
      onChange: events.onChange,
    });
    this.listing = new Listing({
      clock,
      file: new ListingFile(services.home, origin.file, name, logError),
      scrubber: services.scrubber,
      entry: () => this.entry,
      restores: services.resident,
      record: (detail) => activity.record(id, detail),
      onChange: events.onCatalogChange,
    });
    if (this.listing.ranBeforeHolds) services.commandHolds.approve(entry.config).catch(logError);
    this.lists = new InstanceLists(this.listing, events.onCatalogChange);
    this.owner = {
      id,
      hosts: this.hosts,
      entry: () => this.entry,
      onVerdict: (verdict) => (this.malware = verdict),
      onStatus: (instance, isNewState) => this.statusChanged(instance, isNewState),
      onBreaker: (instance, view, moved) => {
        if (moved) this.log.breakerMoved(instance.place, view);
        events.onChange();
      },
      onListed: (instance, lists, reason) => {
        if (instance === this.primary) this.listing.replace(lists.offering, lists.notes, reason);
        else this.lists.take(instance, lists, reason, !this.isLasting && !this.primary.isUp);
      },
      onNotification: events.onNotification,
    };
    this.primary = new ServerInstance(services, this.owner, { project: origin.project, session: null });
  }

  get policy(): ServerPolicy {
    return this.entry.config;
  }

  get instances(): ServerInstance[] {
    return [this.primary, ...this.others.values()];
  }

  get isLasting(): boolean {
    return isLasting(this.entry, this.origin.project);
  }

  /** The instance whose state is shown as the server's: the lasting one, else the one that does best. */
  get leading(): ServerInstance {
    if (this.isLasting) return this.primary;
    const { instances } = this;
    return (
      instances.find(({ status }) => status.state === 'connected') ??
      instances.find(({ status }) => failureOf(status)) ??
      instances.find(({ isUp }) => isUp) ??
      this.primary
    );
  }

  get status(): ServerStatus {
    return this.leading.status;
  }

  get held(): HeldTool[] {
    return this.listing.heldAnywhere(
      [...this.others.values()].map((instance) => ({
        project: instance.place.project,
        offering: this.lists.of(instance),
      })),
    );
  }

  /** The instance that serves a session, if it has one yet. */
  existingFor(session: CallerSession): ServerInstance | undefined {
    const key = this.keyFor(session);
    return key === null ? this.primary : this.others.get(key);
  }

  /** The same, made if need be. It starts when something demands it. */
  instanceFor(session: CallerSession): ServerInstance {
    const key = this.keyFor(session);
    const instance = key === null ? this.primary : (this.others.get(key) ?? this.add(key, session));
    if (!this.isLasting || instance !== this.primary) instance.sessionEnv = session.env;
    return instance;
  }

  /** What a session is shown of the server. With no session, the usual lists. */
  offeringFor(session: CallerSession | null): Offering | null {
    const key = session && this.keyFor(session);
    if (!session || key === null) return this.listing.offering;
    return this.lists.of(this.others.get(key)) ?? this.lists.storedFor(placeOf(this.entry, session));
  }

  /** Whether the server may have tools that it has not yet listed for this session. */
  isUnlistedFor(session: CallerSession): boolean {
    const instance = this.existingFor(session);
    if (instance !== this.primary) return !this.lists.of(instance);
    const { offering, isRestored } = this.listing;
    return !this.policy.enabled || !offering || (isRestored && instance.status.state === 'connecting');
  }

  /** The instance that has to run for the session to get lists, or `null` if none has to. */
  listerFor(session: CallerSession): ServerInstance | null {
    if (this.isLasting) return this.offeringFor(session) ? null : this.primary;
    if (this.entry.needsProject && session.project === null) return null;
    if (this.listing.fitsEntry || this.lists.of(this.existingFor(session))) return null;
    return this.primary.isUp && !failureOf(this.primary.status) ? this.primary : this.instanceFor(session);
  }

  /** Ends the instance of a session, or of a project. The primary instance only rests. */
  release(key: InstanceKey | null): void {
    if (key === this.origin.project && !this.isLasting && !this.isOff) this.primary.rest();
    const instance = key === null ? undefined : this.others.get(key);
    if (key === null || !instance) return;
    const hadOwnLists = this.lists.of(instance) !== null;
    this.others.delete(key);
    const closed = instance
      .close({ state: this.isOff ? 'disabled' : 'idle' })
      .finally(() => this.closing.delete(closed));
    this.closing.add(closed);
    // The lists of a session that has ended are shown to nobody, so losing them is not announced.
    if (hadOwnLists && (typeof key === 'string' || !key.ended.aborted)) this.events.onCatalogChange();
  }

  /** Ends every instance in a project, its sessions' too. */
  releaseIn(project: string): void {
    for (const [key, { place }] of this.others) if (place.project === project) this.release(key);
  }

  /** Brings the server to where its entry says it should be. */
  start(): void {
    const { primary, listing, policy } = this;
    const isEager = this.isLasting && !policy.lazy;
    const needsLists = !listing.fitsEntry && runsAlone(this.entry, this.origin.project);
    this.renewOthers();
    if (this.isLasting) primary.sessionEnv = {};
    if (!policy.enabled || !this.services.resident)
      void primary.supervisor.stop({ state: policy.enabled ? 'idle' : 'disabled' });
    else if (isEager || !primary.isUnused) primary.restart();
    else if (needsLists) primary.runToList();
    else void primary.supervisor.stop({ state: 'idle' });
  }

  /** Connects anew now, and returns the instances that do. With none in use, it is the primary instance. */
  restart(only?: number): ServerInstance[] {
    const inUse = this.instances.filter(({ status }) => status.state !== 'idle');
    const canStartPrimary = this.origin.project !== null || !this.entry.needsProject;
    const startsPrimary = this.isLasting || (inUse.length === 0 && canStartPrimary);
    const all = startsPrimary ? [...new Set([this.primary, ...inUse])] : inUse;
    const chosen = all.filter(({ id }) => (only ?? id) === id);
    for (const instance of chosen) {
      if (instance === this.primary && this.policy.scope === 'session' && !this.isLasting)
        instance.runToList();
      else instance.restart();
    }
    return chosen;
  }

  resetBreakers(only?: number): void {
    for (const { id, breaker } of this.instances) if ((only ?? id) === id) breaker.reset();
  }

  /** Applies an edited entry, and disturbs connections only if the edit concerns them. */
  update(entry: ServerEntry): void {
    const [before, wasLasting] = [this.entry.config, this.isLasting];
    const { config } = (this.entry = entry);
    if (isDeepStrictEqual(before, config)) return;
    if (before.scope !== config.scope) for (const key of this.others.keys()) this.release(key);
    if (
      before.enabled !== config.enabled ||
      wasLasting !== this.isLasting ||
      needsRestart(before, config) ||
      failureOf(this.status)
    ) {
      this.resetBreakers();
      this.lists.forgetStored();
      this.malware = null;
      this.start();
    } else {
      if (before.lazy && !config.lazy && this.isLasting) this.primary.supervisor.demand();
      for (const instance of this.instances) instance.policyChanged();
    }
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    for (const key of this.others.keys()) this.release(key);
    await Promise.all([this.primary.close({ state: 'disabled' }), ...this.closing, this.listing.saved()]);
  }

  private get isOff(): boolean {
    return this.isStopping || !this.policy.enabled;
  }

  /** The primary instance also answers for a server that is off. */
  private keyFor(session: CallerSession): InstanceKey | null {
    return this.isOff ? null : keyOf(this.entry, this.origin.project, session);
  }

  private add(key: InstanceKey, session: CallerSession): ServerInstance {
    const instance = new ServerInstance(this.services, this.owner, placeOf(this.entry, session));
    this.others.set(key, instance);
    // A call that comes late must not start what nobody would stop again.
    if (session.ended.aborted && key === session) this.release(key);
    return instance;
  }

  /** Calls that wait and subscriptions go on to a new connection. The others connect again when they are needed. */
  private renewOthers(): void {
    for (const [key, instance] of this.others) {
      if (instance.isUnused || this.isOff) this.release(key);
      else instance.restart();
    }
  }

  private statusChanged(instance: ServerInstance, isNewState: boolean): void {
    const { primary } = this;
    // The primary's failure to list no longer matters once the server runs where it is used.
    const isPrimaryMoot =
      !this.isLasting && instance !== primary && failureOf(primary.status) && primary.isUnused;
    if (isPrimaryMoot && instance.status.state === 'connected') primary.rest();
    if (!this.isStopping) {
      if (isNewState && instance !== primary) this.log.instanceChanged(instance.place, instance.status);
      this.log.serverChanged(this.status);
    }
    this.events.onChange();
  }
}
