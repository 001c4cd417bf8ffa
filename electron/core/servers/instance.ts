import type { RefreshReason } from '#shared/activity';
import type { ServerConfig } from '#shared/config';
import type { LifespanView } from '#shared/lifespan';
import { say } from '#shared/message';
import { failureOf, type BreakerView, type MalwareVerdict, type ServerStatus } from '#shared/server';
import type { ActivityLog } from '#core/activity/activity-log';
import type { Payload } from '#core/base/payload';
import { Breaker } from '#core/calls/breaker';
import { CallQueue } from '#core/calls/queue';
import type { ServerEntry } from '#core/config/loaded-config';
import type { Connection, Credentials, Learned } from '#core/connections/connection';
import type { Answerer } from '#core/questions/question';
import type { HostLog } from '#core/sandbox/host-log';
import { NetworkGate, type GateServices } from '#core/sandbox/network-gate';
import type { Scrubber } from '#core/secrets/scrubber';
import type { TrafficRecorder } from '#core/traffic/recorder';
import { attempt, type AttemptServices } from './attempt';
import { Lifespan } from './lifespan';
import { ListWatch, type Lists } from './list-watch';
import { placeEntry, type Place } from './placement';
import { Relay } from './relay';
import { Subscriptions } from './subscriptions';
import { isAtRest, Supervisor } from './supervisor';

export interface ServerServices extends AttemptServices, GateServices {
  /** `false` for a command that runs once. */
  resident: boolean;
  answerer: Answerer;
  activity: ActivityLog;
  scrubber: Scrubber;
  traffic: TrafficRecorder;
  home: string;
  credentials: (server: string, config: ServerConfig) => Credentials | undefined;
  isTrusted: (project: string) => boolean;
}

/** An instance's server, as the instance needs it. */
export interface InstanceOwner {
  id: string;
  entry: () => ServerEntry;
  hosts: HostLog;
  onVerdict: (verdict: MalwareVerdict) => void;
  onStatus: (instance: ServerInstance, isNewState: boolean) => void;
  onBreaker: (instance: ServerInstance, view: BreakerView, moved: boolean) => void;
  onListed: (instance: ServerInstance, lists: Lists, reason: RefreshReason) => void;
  onNotification: (instance: ServerInstance, method: string, params: Payload) => void;
}

let lastId = 0;

/** One copy of a server, for one place: its connection, breaker and queue. Its failures affect no other instance. */
export class ServerInstance {
  readonly id = ++lastId;
  readonly supervisor: Supervisor;
  readonly queue: CallQueue;
  readonly breaker: Breaker;
  readonly relay: Relay;
  readonly gate: NetworkGate;
  readonly subscriptions = new Subscriptions(() => this.supervisor.demand());
  /** The environment of the session that last wanted it. Its process gets part of this at its next start. */
  sessionEnv: Record<string, string> = {};
  /** When it entered its present state. */
  since: number;
  /** When it last ended a call, or else started, by `clock.elapsed`. */
  usedAt = 0;
  isInstalling = false;
  /** The version of its package, while it runs from the store. */
  version: string | null = null;
  readonly lists: ListWatch;
  private lifespan: Lifespan | undefined;
  private learned: Learned = {};
  private lastState: ServerStatus['state'] = 'idle';
  private isOnlyListing = false;

  constructor(
    private readonly services: ServerServices,
    private readonly owner: InstanceOwner,
    readonly place: Place,
  ) {
    const { clock } = services;
    const policy = (): ServerConfig => owner.entry().config;
    this.since = clock.now();
    this.gate = new NetworkGate(services, { config: policy, project: place.project, log: owner.hosts });
    this.supervisor = new Supervisor({
      clock,
      retries: services.resident,
      config: policy,
      connect: (signal) => this.connect(signal),
      isBusy: () => this.queue.running.size > 0,
      onStatus: (status) => this.statusChanged(status),
    });
    this.queue = new CallQueue(
      (running) => {
        const { connection, status } = this.supervisor;
        // When no connection is coming, every waiting call is let through to hear why.
        if (!connection) return status.state !== 'connected' && isAtRest(status);
        return running === 0 || policy().supports_parallel_tool_calls;
      },
      () => {
        this.usedAt = clock.elapsed();
        this.lifespan?.callEnded();
      },
    );
    this.breaker = new Breaker(
      clock,
      () => policy().circuit_breaker,
      (view, moved) => owner.onBreaker(this, view, moved),
    );
    this.lists = new ListWatch({
      clock,
      onListed: (lists, reason) => owner.onListed(this, lists, reason),
      log: (text) => services.activity.record(owner.id, { kind: 'protocol', text }),
      timeoutSeconds: () => policy().connect_timeout,
    });
    this.relay = new Relay({
      ...services,
      server: owner.id,
      policy,
      place,
      atServer: () => this.queue.atServer,
      onNotification: (method, params) => {
        this.lists.notified(method);
        owner.onNotification(this, method, params);
      },
    });
  }

  get status(): ServerStatus {
    return this.supervisor.status;
  }

  /** It has a process or a connection, or is about to. */
  get isUp(): boolean {
    return this.status.state === 'connected' || !isAtRest(this.status);
  }

  get isUnused(): boolean {
    return this.queue.all.length === 0 && this.subscriptions.isEmpty;
  }

  get nextEnd(): LifespanView['next'] {
    return this.lifespan?.next ?? null;
  }

  /** Connects as if for the first time: the server may have been replaced by one that speaks another protocol. */
  restart(): void {
    this.isOnlyListing = false;
    this.learned = {};
    this.supervisor.start();
  }

  /** Agents cannot ask for tools that nobody has listed, so a server that would wait for a call runs once. */
  runToList(): void {
    this.restart();
    this.isOnlyListing = this.services.resident;
  }

  /** Applies changed limits to the running connection. */
  policyChanged(): void {
    this.gate.rulesChanged();
    // The host that it lacked may have been allowed.
    if (failureOf(this.status)?.cause === 'sandbox-blocked') this.restart();
    this.supervisor.policyChanged();
    this.lifespan?.schedule();
    this.queue.advance();
  }

  /** Stops until a call needs it. Calls that are running fail, and those that wait get a new connection. */
  rest(): void {
    this.breaker.reset();
    if (this.queue.length > 0) this.restart();
    else void this.supervisor.stop({ state: 'idle' });
  }

  restIfUnused(): void {
    if (this.isUnused && this.supervisor.connection) void this.supervisor.stop({ state: 'idle' });
  }

  /** Ends for good, and resolves when its processes are gone. */
  async close(status: ServerStatus): Promise<void> {
    this.breaker.end();
    await this.supervisor.close(status);
    this.services.scrubber.setSecrets(`instance ${this.id}`, []);
  }

  private statusChanged({ state }: ServerStatus): void {
    const { clock } = this.services;
    const isNewState = state !== this.lastState;
    this.lastState = state;
    if (isNewState) this.since = clock.now();
    this.isInstalling = false;
    if (state !== 'connected') this.version = null;
    if (state === 'connected') this.breaker.allowProbe();
    this.owner.onStatus(this, isNewState);
    if (state === 'connected' && this.isOnlyListing) {
      const { usedAt } = this;
      this.isOnlyListing = false;
      // A call that came meanwhile may have left something in the server's memory.
      clock.after(0, () => this.usedAt === usedAt && this.restIfUnused());
    }
    this.queue.advance();
  }

  private async connect(signal: AbortSignal): Promise<Connection> {
    const { owner, services, relay } = this;
    const { entry, defined, surroundings, secrets } = placeEntry(
      owner.entry(),
      this.place,
      this.sessionEnv,
      services.isTrusted,
    );
    if (secrets.length > 0) services.scrubber.setSecrets(`instance ${this.id}`, secrets);
    const onLog = (kind: 'stderr' | 'protocol', text: string): void =>
      services.activity.recordOutput(owner.id, kind, text);
    const established = await attempt(services, {
      server: owner.id,
      isTrial: false,
      gate: this.gate,
      entry,
      defined,
      surroundings,
      capabilities: relay.capabilitiesFor(null),
      // One sign-in serves all of a server's instances.
      credentials: services.credentials(owner.id, owner.entry().config),
      learned: this.learned,
      listener: {
        onNotification: (method, params) => relay.notified(method, params),
        onRequest: (method, params, withdrawn) => relay.requested(method, params, withdrawn),
      },
      onStep: (step) => {
        if (this.isInstalling === (step === 'install')) return;
        this.isInstalling = !this.isInstalling;
        owner.onStatus(this, false);
      },
      onVerdict: owner.onVerdict,
      onLog,
      tap: services.traffic.tapping(owner.id, { instance: this.id, ...this.place }),
      signal,
    });
    const { connection } = established;
    await relay.roots.applied(connection, signal);
    if (signal.aborted) return connection;
    this.version = established.version ?? null;
    const {
      serverName: name,
      serverVersion: version,
      transport,
      protocolVersion: protocol,
    } = connection.view;
    onLog('protocol', say('calls:handshake', { name, version, transport, protocol }).message);
    this.usedAt = services.clock.elapsed();
    this.lists.connected(established, signal);
    this.subscriptions.connected(connection, signal);
    this.watchLifespan(signal);
    signal.addEventListener('abort', () => relay.disconnected());
    return connection;
  }

  private watchLifespan(signal: AbortSignal): void {
    const policy = (): ServerConfig => this.owner.entry().config;
    this.lifespan = new Lifespan({
      clock: this.services.clock,
      policy,
      isRunningCalls: () => this.queue.running.size + this.queue.tasks.size > 0,
      isWatched: () => !this.subscriptions.isEmpty,
      onIdle: () => this.restIfUnused(),
      onAged: () => {
        if (policy().lazy) this.restIfUnused();
        if (this.supervisor.status.state !== 'idle') this.supervisor.start();
      },
    });
    signal.addEventListener('abort', () => {
      this.lifespan?.stop();
      this.lifespan = undefined;
    });
  }
}
