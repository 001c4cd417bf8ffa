import type { Offering } from '#shared/catalog';
import type { ToolsetLists } from '#shared/config';
import { TalariaError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { parseServerId, serverId } from '#shared/server-id';
import type { Cancel } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import { byIdentity } from '#core/base/memo';
import type { Payload } from '#core/base/payload';
import type { CallerSession } from '#core/calls/call';
import type { Catalog } from '#core/catalog/catalog';
import type { Toolsets } from '#core/catalog/toolsets';
import type { BrokenEntry, LoadedConfig, ServerEntry } from '#core/config/loaded-config';
import { within } from '#core/base/waiting';
import type { ListName } from '#core/protocol/methods';
import { Collection, type Entries } from './collection';
import { ServerDefinition, type ServerOrigin } from './definition';
import type { ServerInstance, ServerServices } from './instance';
import { Presence } from './presence';
import { Reach } from './reach';

const RENEWAL_MS = 2000;

let lastNumber = 0;
const numberOf = byIdentity<Offering, number>(() => ++lastNumber);

/** Every server of the user's config and of the projects' own files, and what each session reaches of them. */
export class Fleet {
  readonly serverChanged = new Emitter<[id: string]>();
  readonly reconciled = new Emitter();
  reconciledAt = 0;
  readonly catalogChanged = new Emitter();
  /** What instances send outside of a call: log messages and resource updates. */
  readonly notifications = new Emitter<
    [server: string, from: ServerInstance, method: string, params: Payload]
  >();
  /** Grows with each change of any catalog. */
  revision = 0;
  private user: Collection;
  private configPath = '';
  private readonly projects = new Map<string, Collection>();
  private readonly presence: Presence;
  private readonly reaches = new Map<string, Reach>();
  private reachBySession = new WeakMap<CallerSession, Reach>();
  private readonly stopping = new Set<Promise<void>>();

  constructor(
    private readonly services: ServerServices,
    readonly toolsets: Toolsets,
  ) {
    this.user = this.collectionOf({ file: '', project: null });
    this.presence = new Presence(services.clock, (project) => {
      for (const server of this.all) server.release(project);
    });
  }

  get all(): ServerDefinition[] {
    return [this.user, ...this.projects.values()].flatMap(({ servers }) => [...servers.values()]);
  }

  /** The id of every entry, whether or not it could be read. */
  get ids(): string[] {
    const own = [...this.projects].flatMap(([project, { entries }]) =>
      [...entries.keys()].map((name) => serverId(name, project)),
    );
    return [...this.user.entries.keys(), ...own];
  }

  /** The user's servers with their usual lists. */
  get catalog(): Catalog {
    return this.reachIn(null).catalog;
  }

  find(id: string): ServerDefinition | undefined {
    const { collection, name } = this.locate(id);
    return collection?.servers.get(name);
  }

  entryOf(id: string): ServerEntry | BrokenEntry | undefined {
    const { collection, name } = this.locate(id);
    return collection?.entries.get(name);
  }

  /** In a project, a plain name means the project's own server if it has one. */
  get(id: string, project: string | null = null): ServerDefinition {
    const meant = this.entryOf(serverId(id, project)) ? serverId(id, project) : id;
    const server = this.find(meant);
    if (server) return server;
    const entry = this.entryOf(meant);
    if (entry && 'problem' in entry) {
      const { line, message } = entry.problem;
      throw new TalariaError('invalid', say('errors:brokenServer', { server: id, line, problem: message }));
    }
    throw new TalariaError('not-found', say('errors:unknownServer', { server: id }));
  }

  /** The servers of the user and of one project's file, with their usual lists. */
  reachIn(project: string | null): Reach {
    const withFile = project !== null && this.projects.has(project) ? project : null;
    return this.shared(`usual ${withFile ?? ''}`, withFile, null);
  }

  reachOf(session: CallerSession): Reach {
    const known = this.reachBySession.get(session);
    if (known) return known;
    const { project } = session;
    const own = project === null ? undefined : this.projects.get(project);
    const lists = [...this.user.servers.values(), ...(own?.servers.values() ?? [])].map((server) => {
      if (server.entry.needsProject && project === null) return '-';
      const offering = server.offeringFor(session);
      return offering && offering !== server.listing.offering ? numberOf(offering) : '';
    });
    const isUsual = lists.every((list) => list === '');
    const withFile = own ? project : null;
    const reach = isUsual
      ? this.reachIn(withFile)
      : this.shared(`${lists.join()} ${withFile ?? ''}`, withFile, session);
    this.reachBySession.set(session, reach);
    return reach;
  }

  /** Counts a session into its project. Returns a function that counts it out and ends its own instances. */
  enter(session: CallerSession): Cancel {
    const leaveProject = this.presence.enter(session.project);
    this.reachBySession.delete(session);
    return () => {
      for (const server of this.all) server.release(session);
      leaveProject();
    };
  }

  /** Starts each of `servers` that has no lists for this session yet. Returns the instances that will list. */
  startListing(servers: ServerDefinition[], session: CallerSession): ServerInstance[] {
    return servers.flatMap((server) => {
      const instance = server.listerFor(session);
      if (instance?.status.state === 'idle' && this.makeRoomFor(server, instance)) instance.runToList();
      return instance ?? [];
    });
  }

  /** Has the session's instances read a list again where its `ttlMs` has passed. A slow one is not waited for long. */
  async renewList(list: ListName, servers: ServerDefinition[], session: CallerSession): Promise<void> {
    const readings = servers.flatMap((server) => server.existingFor(session)?.lists.renew(list) ?? []);
    if (readings.length > 0) await within(this.services.clock, RENEWAL_MS, Promise.all(readings));
  }

  /** Whether an instance may start. At the limit, the one that has been idle longest makes way. */
  makeRoomFor(server: ServerDefinition, wanted: ServerInstance): boolean {
    if (wanted.isUp || (server.isLasting && wanted === server.primary)) return true;
    const running = this.all.flatMap(({ instances, primary, isLasting }) =>
      instances.filter((instance) => instance.isUp && !(isLasting && instance === primary)),
    );
    if (running.length < LIMITS.instances) return true;
    const idle = running.filter(({ isUnused, supervisor }) => isUnused && supervisor.connection);
    idle.sort((a, b) => a.usedAt - b.usedAt)[0]?.rest();
    return idle.length > 0;
  }

  reconcile({ entries, toolsets, location, parses }: LoadedConfig): void {
    // Connecting Hermes moves its entries to another file, and they remain the servers they were.
    const configPath = location.takenFrom ?? location.path;
    // Under another config, the same name is another server.
    if (configPath !== this.configPath) {
      this.user.clear();
      this.user = this.collectionOf({ file: (this.configPath = configPath), project: null });
    }
    // A file that does not parse says nothing of what its lists mean.
    if (parses) this.toolsets.learn(configPath, [...entries.keys()], toolsets);
    this.user.reconcile(entries, toolsets);
    this.settle();
  }

  /** Applies a project's file. With no `config`, it has none, or nobody works there any more. */
  reconcileProject(
    project: string,
    config?: { file: string; entries: Entries; toolsets: ToolsetLists },
  ): void {
    const isEmpty =
      !config || config.entries.size + config.toolsets.enabled.length + config.toolsets.disabled.length === 0;
    const known = this.projects.get(project);
    if (isEmpty && !known) return;
    if (isEmpty) {
      this.projects.delete(project);
      known?.clear();
    } else {
      const collection = known ?? this.collectionOf({ file: config.file, project });
      this.projects.set(project, collection);
      collection.reconcile(config.entries, config.toolsets);
    }
    // The user's server of the same name no longer serves there.
    for (const name of config?.entries.keys() ?? []) this.user.servers.get(name)?.releaseIn(project);
    this.settle();
  }

  wake(): void {
    for (const { supervisor } of this.all.flatMap(({ instances }) => instances)) supervisor.wake();
  }

  /** Resolves when every process is gone. */
  async stop(): Promise<void> {
    this.presence.close();
    for (const server of this.all) this.retire(server);
    await Promise.all([...this.stopping, this.toolsets.saved()]);
  }

  private locate(id: string): { collection: Collection | undefined; name: string } {
    const { name, project } = this.user.entries.has(id) ? { name: id, project: null } : parseServerId(id);
    return { name, collection: project === null ? this.user : this.projects.get(project) };
  }

  private shared(key: string, project: string | null, session: CallerSession | null): Reach {
    const { user, toolsets } = this;
    const own = project === null ? undefined : this.projects.get(project);
    const reach = this.reaches.get(key) ?? new Reach({ user, own, toolsets }, session);
    this.reaches.set(key, reach);
    return reach;
  }

  private collectionOf(origin: ServerOrigin): Collection {
    return new Collection({
      define: (name, entry) =>
        new ServerDefinition(this.services, origin, name, entry, {
          onChange: () => this.serverChanged.emit(serverId(name, origin.project)),
          onCatalogChange: () => this.invalidate(),
          onNotification: (...sent) => this.notifications.emit(name, ...sent),
        }),
      retire: (server) => {
        this.retire(server);
        this.services.activity.forget(server.id);
      },
    });
  }

  private retire(server: ServerDefinition): void {
    const stopped = server.stop().finally(() => {
      this.stopping.delete(stopped);
      // Its last calls and output were recorded while it stopped.
      if (!this.entryOf(server.id)) this.services.activity.forget(server.id);
    });
    this.stopping.add(stopped);
  }

  private settle(): void {
    this.reconciledAt = this.services.clock.now();
    this.invalidate();
    this.reconciled.emit();
  }

  private invalidate(): void {
    this.reaches.clear();
    this.reachBySession = new WeakMap();
    this.revision++;
    this.catalogChanged.emit();
  }
}
