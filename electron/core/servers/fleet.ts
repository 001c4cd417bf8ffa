import type { ToolPolicy, ToolsetLists } from '#shared/config';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { buildCatalog, type Catalog, type CatalogSource } from '#core/catalog/catalog';
import { serverPrefix } from '#core/catalog/names';
import type { LoadedConfig } from '#core/config/loaded-config';
import { Emitter } from '#core/base/emitter';
import type { Payload } from '#core/base/payload';
import { ManagedServer, type ServerServices } from './managed-server';

const NO_FILTER: ToolPolicy = { include: null, exclude: null, ask: null, resources: true, prompts: true };

/** Every server of the config, and the catalog that they add up to. */
export class Fleet {
  readonly serverChanged = new Emitter<[name: string]>();
  readonly reconciled = new Emitter();
  reconciledAt = 0;
  readonly catalogChanged = new Emitter();
  /** What shared connections send outside of a call: log messages and resource updates. */
  readonly notifications = new Emitter<[server: string, method: string, params: Payload]>();
  /** Grows with each change of the catalog. */
  revision = 0;

  private servers = new Map<string, ManagedServer>();
  private entries: LoadedConfig['entries'] = new Map();
  private toolsets: ToolsetLists = { enabled: [], disabled: [] };
  private configPath: string | undefined;
  private built: Catalog | null = null;
  private readonly stopping = new Set<Promise<void>>();

  constructor(private readonly services: ServerServices) {}

  get all(): ManagedServer[] {
    return [...this.servers.values()];
  }

  /** Built when it is read, so that thirty servers coming up at once cost one build. */
  get catalog(): Catalog {
    return (this.built ??= buildCatalog(
      [...this.entries.keys()].map((name) => this.sourceOf(name)),
      this.toolsets,
    ));
  }

  find(name: string): ManagedServer | undefined {
    return this.servers.get(name);
  }

  get(name: string): ManagedServer {
    const server = this.servers.get(name);
    if (server) return server;
    const entry = this.entries.get(name);
    if (entry && 'problem' in entry) {
      const { line, message } = entry.problem;
      throw new TalariaError('invalid', say('errors:brokenServer', { server: name, line, problem: message }));
    }
    throw new TalariaError('not-found', say('errors:unknownServer', { server: name }));
  }

  /** The servers that may have a tool of this name though the catalog does not show it, likeliest first. */
  unlistedOwnersOf(tool: string): ManagedServer[] {
    return this.all
      .filter(({ name, isUnlisted }) => isUnlisted && tool.startsWith(serverPrefix(name)))
      .sort((a, b) => Number(b.policy.enabled) - Number(a.policy.enabled) || b.name.length - a.name.length);
  }

  /** Touches only the servers whose entry changed. */
  reconcile({ entries, toolsets, location }: LoadedConfig): void {
    // Connecting Hermes moves its entries to another file, and they remain the servers they were.
    const configPath = location.takenFrom ?? location.path;
    // Under another config, the same name is another server.
    if (configPath !== this.configPath) this.removeAllBut(new Set());
    this.configPath = configPath;
    this.removeAllBut(new Set([...entries].flatMap(([name, entry]) => ('problem' in entry ? [] : [name]))));
    const previous = this.servers;
    this.servers = new Map();
    this.entries = entries;
    this.toolsets = toolsets;
    for (const [name, entry] of entries) {
      if ('problem' in entry) continue;
      const server =
        previous.get(name) ??
        new ManagedServer(this.services, configPath, name, entry, {
          onChange: () => this.serverChanged.emit(name),
          onCatalogChange: () => this.invalidate(),
          onNotification: (method, params) => this.notifications.emit(name, method, params),
        });
      this.servers.set(name, server);
    }
    // Only now: a change of state is announced at once, and its listeners must find every server.
    for (const [name, entry] of entries) {
      if ('problem' in entry) continue;
      if (previous.has(name)) this.get(name).update(entry);
      else this.get(name).start();
    }
    this.reconciledAt = this.services.clock.now();
    this.invalidate();
    this.reconciled.emit();
  }

  wake(): void {
    for (const { supervisor } of this.all.flatMap(({ links }) => links)) supervisor.wake();
  }

  /** Resolves when every process is gone. */
  async stop(): Promise<void> {
    for (const server of this.servers.values()) this.retire(server);
    await Promise.all(this.stopping);
  }

  private sourceOf(name: string): CatalogSource {
    const server = this.servers.get(name);
    if (!server?.policy.enabled) return { name, policy: NO_FILTER, offering: null, disabled: true };
    return {
      name,
      policy: server.policy.tools,
      offering: server.listing.offering,
      held: server.listing.heldNames,
    };
  }

  private removeAllBut(kept: Set<string>): void {
    for (const [name, server] of this.servers) {
      if (kept.has(name)) continue;
      this.servers.delete(name);
      this.retire(server);
      this.services.activity.forget(name);
    }
  }

  private retire(server: ManagedServer): void {
    const stopped = server.stop().finally(() => this.stopping.delete(stopped));
    this.stopping.add(stopped);
  }

  private invalidate(): void {
    this.built = null;
    this.revision++;
    this.catalogChanged.emit();
  }
}
