import type { Offering } from '#shared/catalog';
import type { ToolPolicy } from '#shared/config';
import { lazy } from '#shared/lazy';
import type { CallerSession } from '#core/calls/call';
import { buildCatalog, type Catalog, type CatalogSource } from '#core/catalog/catalog';
import { serversNamed, type Toolsets } from '#core/catalog/toolsets';
import { instructionsAsTool } from '#core/catalog/instructions';
import { estimateTokens } from '#core/catalog/tokens';
import type { Collection } from './collection';
import type { ServerDefinition } from './definition';

const NO_FILTER: ToolPolicy = { include: null, exclude: null, ask: null, resources: true, prompts: true };

/** Where a session's servers come from. */
export interface Sources {
  user: Collection;
  /** The file of its project, if that has one. */
  own: Collection | undefined;
  toolsets: Toolsets;
}

/**
 * The servers that a session can reach, with the lists that its instances show, until any of that changes.
 * Sessions that would see the same share one. `Access` then applies each agent's rights.
 */
export class Reach {
  /** Every entry in order, with those that could not be read or are not offered here. */
  readonly names: string[];
  readonly toolsets: Toolsets;
  private readonly offerings = new Map<ServerDefinition, Offering | null>();
  private readonly byName = new Map<string, ServerDefinition>();
  private readonly isSwitchedOn: (name: string) => boolean;

  /** With no session, it is the user's config as the window lists it. */
  constructor({ user, own, toolsets }: Sources, session: CallerSession | null) {
    this.names = [...new Set([...user.entries.keys(), ...(own?.entries.keys() ?? [])])];
    for (const name of this.names) {
      const server = (own?.entries.has(name) ? own : user).servers.get(name);
      if (!server || (server.entry.needsProject && session?.project === null)) continue;
      this.byName.set(name, server);
      this.offerings.set(server, server.offeringFor(session));
    }
    this.toolsets = toolsets;
    const isOnForUser = toolsets.switchOf(user.toolsets, this.names);
    const { enabled = [], disabled = [] } = own?.toolsets ?? {};
    const [kept, dropped] = [serversNamed(enabled, this.names), serversNamed(disabled, this.names)];
    const isOnHere = (name: string): boolean =>
      !dropped.has(name) && (enabled.length === 0 || kept.has(name) || own?.entries.has(name) === true);
    // A project's server called `mcp-db` must not take over the name by which the user has switched `db` off.
    const switchedOff = serversNamed(user.toolsets.disabled, [...user.entries.keys()]);
    this.isSwitchedOn = (name) => isOnForUser(name) && !switchedOff.has(name) && isOnHere(name);
  }

  get servers(): ServerDefinition[] {
    return [...this.byName.values()];
  }

  /** Built when it is read, so that thirty servers coming up at once cost one build. */
  get catalog(): Catalog {
    return this.built();
  }

  find(name: string): ServerDefinition | undefined {
    return this.byName.get(name);
  }

  /** Whether the top-level `tools` lists, the user's and the project's, leave the server on. */
  isOn(name: string): boolean {
    return this.isSwitchedOn(name);
  }

  offeringOf(server: ServerDefinition): Offering | null {
    return this.offerings.get(server) ?? null;
  }

  /** `undefined` also while they are held, or left out by the entry. */
  instructionsOf(server: ServerDefinition): string | undefined {
    const offering = this.offeringOf(server);
    if (!offering?.instructions || !server.policy.instructions) return undefined;
    return server.listing.instructionsIn(offering);
  }

  /** What a server says of itself, for a search. */
  about(name: string): unknown[] {
    const server = this.find(name);
    const { title, name: ownName, description } = (server && this.offeringOf(server)?.serverInfo) ?? {};
    return [title, ownName, description, server && this.instructionsOf(server)];
  }

  /** What its instructions cost in a model's context. */
  instructionTokensOf(name: string): number {
    const server = this.find(name);
    const offering =
      server?.policy.enabled && this.isOn(name) && this.instructionsOf(server) && this.offeringOf(server);
    return offering ? instructionsAsTool(offering).reduce((sum, tool) => sum + estimateTokens(tool), 0) : 0;
  }

  private readonly built = lazy(() =>
    buildCatalog(
      this.names.map((name) => this.sourceOf(name)),
      this.isSwitchedOn,
    ),
  );

  private sourceOf(name: string): CatalogSource {
    const server = this.byName.get(name);
    if (!server?.policy.enabled) return { name, policy: NO_FILTER, offering: null, disabled: true };
    const offering = this.offeringOf(server);
    const held = new Set(server.listing.heldIn(offering).map(({ after }) => after.name));
    return { name, policy: server.policy.tools, offering, held };
  }
}
