import { writtenIn } from '#core/config/loaded-config';
import { bridgeLaunch } from '#core/agents/bridge-launch';
import { keysOf, toReading } from '#core/editing/yaml/reading';
import type { EditEntry } from '#shared/edits';
import type { AppDocument } from './app-document';
import { NO_APP_SIDE, sideOfBridge, type AppSide } from './app-side';
import type { KeyChange } from './formats/format';
import { BRIDGE_ENTRY, pointEntry, runsBridge, tokensIn } from './own-entries';
import type { ConnectParts } from './parts';
import type { EntryRoute } from './records';

interface Layout {
  routes: EntryRoute[];
  /** Entries to take out. */
  removed?: string[];
  /** By entry, for those that are about to get a bridge of their own. */
  sides?: Map<string, AppSide>;
}

/** The entries by which one app reaches Talaria: the main one, and one for each route. */
export class Wiring {
  readonly routes: EntryRoute[];

  constructor(
    private readonly document: AppDocument,
    private readonly layout: Layout,
    private readonly parts: ConnectParts,
  ) {
    this.routes = layout.routes;
  }

  get servers(): string[] {
    return this.routes.map(([, server]) => server);
  }

  get needsToken(): boolean {
    return this.routes.some((route) => this.overHttp(route, ''));
  }

  get hasBridges(): boolean {
    return this.routes.some((route) => !this.overHttp(route, ''));
  }

  /** Only its hash is stored, so a token that the app was given before is found in the app's own file. */
  get knownToken(): string | undefined {
    const { app, section } = this.document;
    return tokensIn(section).find((token) => this.parts.agents.authenticate(token)?.name === app.id);
  }

  /** Whether the app has its agent, and its file needs no change. */
  get isInPlace(): boolean {
    const { document, parts } = this;
    return Boolean(parts.agents.byName(document.app.id)) && this.applied(this.knownToken ?? '') === document;
  }

  /** The app's file with these entries as they should be. */
  applied(token: string): AppDocument {
    const { document } = this;
    const { hasMainEntry } = this.parts.connectorOf(document.app.id);
    return document.withChanges([
      ...this.routes.flatMap((route) => this.changesFor(route, token)),
      ...(hasMainEntry ? pointEntry(document, BRIDGE_ENTRY, this.bridge(NO_APP_SIDE)) : []),
      ...(this.layout.removed ?? []).map((name) => ({ path: [name], value: null })),
    ]);
  }

  private changesFor(route: EntryRoute, token: string): KeyChange[] {
    const { document, parts } = this;
    const [name, server] = route;
    const side = this.sideOf(route) ?? NO_APP_SIDE;
    const endpoint = this.overHttp(route, token) ?? this.bridge(side, server);
    const written = writtenIn(parts.config.current, server);
    const changes = parts.connectorOf(document.app.id).pointEntry(document, name, endpoint, written);
    return [
      ...changes.filter(({ path }) => !side.keys.has(path[1] ?? '')),
      ...[...side.keys].map(([key, value]) => ({ path: [name, key], value })),
      ...(this.layout.sides?.has(name) ? this.longerStart(name) : []),
    ];
  }

  /** Set for an entry that has to run a bridge, since only that tells Talaria the folder and the session. */
  private sideOf([name, server]: EntryRoute): AppSide | undefined {
    const { document, layout, parts } = this;
    const planned = layout.sides?.get(name);
    if (planned || document.app.hasNoProjects) return planned;
    const entry = document.entry(name);
    const written = writtenIn(parts.config.current, server);
    const isScoped = written !== undefined && written.scope !== 'machine';
    // A bridge serves a local server of any scope, and one whose entry has a mistake for the moment.
    if (runsBridge(document, entry) && (isScoped || !written || written.transport === 'stdio'))
      return sideOfBridge(entry);
    return isScoped ? NO_APP_SIDE : undefined;
  }

  private overHttp(route: EntryRoute, token: string): EditEntry | undefined {
    const [, server] = route;
    const url = this.parts.dependableUrl;
    // No URL can end in `.` or `..`.
    if (url === null || /^\.\.?$/.test(server) || this.sideOf(route)) return undefined;
    const headers = { Authorization: `Bearer ${token}` };
    return this.document.app.shape.http?.(`${url}/${encodeURIComponent(server)}`, headers);
  }

  private bridge({ env }: AppSide, server?: string): EditEntry {
    const { id, shape } = this.document.app;
    const launch = bridgeLaunch(this.parts.services.talariaCommand(), id, server);
    const { location } = this.parts.config.current;
    if (location.origin === 'flag' && this.parts.connectorOf(id).usesConfig(location))
      launch.args.push('--config', location.path);
    return shape.stdio({ ...launch, env: { ...env, ...launch.env } });
  }

  /** The bridge may have to start Talaria first. A limit that the user has set stays. */
  private longerStart(name: string): KeyChange[] {
    const { document } = this;
    const isLimit = (key: string): boolean => key.startsWith('startup_timeout');
    if (keysOf(document.entry(name)).some(isLimit)) return [];
    return Object.entries(document.app.shape.fresh?.(name) ?? {})
      .filter(([key]) => isLimit(key))
      .map(([key, value]) => ({ path: [name, key], value: toReading(value) }));
  }
}
