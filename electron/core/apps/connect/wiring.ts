import { bridgeLaunch } from '#core/agents/bridge-launch';
import type { EditEntry } from '#shared/edits';
import type { AppDocument } from './app-document';
import { BRIDGE_ENTRY, pointEntry, tokensIn } from './own-entries';
import type { ConnectParts } from './parts';
import type { Route } from './records';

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
    const connector = this.parts.connectorOf(document.app.id);
    const changes = this.routes.flatMap(([name, server]) => {
      const entry = this.parts.config.current.entries.get(server);
      const written = entry && 'written' in entry ? entry.written : undefined;
      return connector.pointEntry(document, name, this.endpoint(token, server), written);
    });
    const bridge = connector.hasMainEntry ? pointEntry(document, BRIDGE_ENTRY, this.endpoint(token)) : [];
    const removals = this.dead.map((name) => ({ path: [name], value: null }));
    return document.withChanges([...changes, ...bridge, ...removals]);
  }

  private endpoint(token: string, server?: string): EditEntry {
    const { id, shape } = this.document.app;
    // No URL can end in `.` or `..`.
    if (server !== undefined && !/^\.\.?$/.test(server) && shape.http && this.url !== null)
      return shape.http(`${this.url}/${encodeURIComponent(server)}`, { Authorization: `Bearer ${token}` });
    const launch = bridgeLaunch(this.parts.services.talariaCommand(), id, server);
    const { location } = this.parts.config.current;
    if (location.origin === 'flag' && this.parts.connectorOf(id).usesConfig(location))
      launch.args.push('--config', location.path);
    return shape.stdio(launch);
  }
}
