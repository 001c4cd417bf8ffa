import { isMapReading, readAt, replacedAt, toReading, type Reading } from '#core/editing/yaml/reading';
import { bridgeLaunch } from '#core/agents/bridge-launch';
import type { EditEntry } from '#shared/edits';
import type { AppDocument } from './app-document';
import type { KeyChange } from './formats/format';
import { BRIDGE_ENTRY, isOwnEntry, pointEntry, tokensIn } from './own-entries';
import type { ConnectParts } from './parts';
import type { Route } from './records';

/** Hermes applies these to its own side of the connection. Everything else in an entry is now Talaria's to apply. */
const KEPT_BY_HERMES = ['timeout', 'supports_parallel_tool_calls'];

/** The entries by which one app reaches Talaria: the bridge, and one for each route. */
export class Wiring {
  private readonly url: string | null;

  constructor(
    private readonly document: AppDocument,
    readonly routes: Route[],
    /** Entries to take out. */
    private readonly dead: string[],
    private readonly parts: ConnectParts,
  ) {
    this.url = document.app.shape.http && routes.length > 0 ? parts.dependableUrl : null;
  }

  get servers(): string[] {
    return this.routes.map(([, server]) => server);
  }

  get needsToken(): boolean {
    return this.url !== null;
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
    const isHermes = document.app.id === 'hermes';
    const changes = this.routes.flatMap(([name, server]) => {
      const endpoint = this.endpoint(token, server);
      const isWhole = isHermes && !isOwnEntry(document, document.entry(name));
      return isWhole ? this.hermesEntry(name, server, endpoint) : pointEntry(document, name, endpoint);
    });
    const bridge = isHermes ? [] : pointEntry(document, BRIDGE_ENTRY, this.endpoint(token));
    const removals = this.dead.map((name) => ({ path: [name], value: null }));
    return document.withChanges([...changes, ...bridge, ...removals]);
  }

  private endpoint(token: string, server?: string): EditEntry {
    const { id, shape } = this.document.app;
    // No URL can end in `.` or `..`.
    if (server !== undefined && !/^\.\.?$/.test(server) && shape.http && this.url !== null)
      return shape.http(`${this.url}/${encodeURIComponent(server)}`, { Authorization: `Bearer ${token}` });
    const launch = bridgeLaunch(this.parts.services.talariaCommand(), id, server);
    const { origin, path } = this.parts.config.current.location;
    if (origin === 'flag' && id !== 'hermes') launch.args.push('--config', path);
    return shape.stdio(launch);
  }

  private hermesEntry(name: string, server: string, endpoint: EditEntry): KeyChange[] {
    const old = this.document.entry(name);
    const source = isMapReading(old) ? old : this.policyOf(server);
    const value = KEPT_BY_HERMES.reduce((entry, key) => {
      const kept = readAt(source, [key]);
      return kept === null ? entry : replacedAt(entry, [key], kept);
    }, toReading(endpoint));
    // Overwriting it with a word first takes its `<<` merges along, which an edit by key would leave in force.
    return [...(old === null ? [] : [{ path: [name], value: name }]), { path: [name], value }];
  }

  private policyOf(server: string): Reading {
    const entry = this.parts.config.current.entries.get(server);
    if (!entry || !('written' in entry)) return null;
    const { timeout, supports_parallel_tool_calls } = entry.written;
    return toReading({ timeout, supports_parallel_tool_calls });
  }
}
