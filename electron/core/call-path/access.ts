import { agentSchema, type Agent } from '#shared/agents';
import type { CatalogTool, UtilityName } from '#shared/catalog';
import { lazy } from '#shared/lazy';
import { say, type Message } from '#shared/message';
import { toolRights } from '#core/agents/tool-rights';
import type { Caller, CallerSession } from '#core/calls/call';
import { exposedName, serverPrefix, shortenName } from '#core/catalog/names';
import type { ServerDefinition } from '#core/servers/definition';
import type { Reach } from '#core/servers/reach';
import { isVisibleTo } from '#core/protocol/apps';

export type Feature = 'resources' | 'prompts';

/** An agent's rules name tools, so each feature goes with the utility tool that does the same. */
const UTILITY_OF: Record<Feature, UtilityName> = { resources: 'read_resource', prompts: 'get_prompt' };

/** What a caller has said that it understands. */
export interface Knowledge {
  apps: boolean;
  tasks: boolean;
}
export const KNOWS_NOTHING: Knowledge = { apps: false, tasks: false };

/** A caller whose rights are looked up anew each time that they matter. */
export interface EntitledCaller extends Caller {
  access: () => Access;
}

/** The rights of the user, who needs no token: at the window, in a command, or on a bridge with no agent. */
export const userAs = (name: string): Agent => agentSchema.parse({ name });

/**
 * The one place that decides what a caller may reach at one endpoint: which servers, and which of their tools,
 * resources and prompts. Lists and calls on every route ask it. It holds until the reach or the rights change.
 */
export class Access {
  /** The servers that answer here: in the caller's toolsets, enabled, and not switched off. */
  readonly servers: ServerDefinition[];
  private readonly granted: Set<string>;
  private readonly permits: ReturnType<typeof toolRights>;

  constructor(
    readonly reach: Reach,
    readonly agent: Agent,
    /** The server of `/mcp/<server>`, whose tools keep their own names. */
    readonly only: string | null = null,
    readonly knows = KNOWS_NOTHING,
    /** For commands and the window, which have no endpoint for each server. */
    withUnlisted = false,
  ) {
    const isListed = (name: string): boolean => withUnlisted || reach.find(name)?.policy.listed !== false;
    // A server that the app reaches at its own endpoint must not reach it a second time through `/mcp`.
    const isHere = (name: string): boolean =>
      only === null ? isListed(name) && !agent.direct.includes(name) : name === only;
    this.granted = new Set([...reach.toolsets.grantedTo(agent, reach.names)].filter(isHere));
    this.permits = toolRights(agent);
    this.servers = reach.servers.filter(
      ({ name, policy }) => this.sees(name) && policy.enabled && reach.isOn(name),
    );
  }

  /** Whether the server is among the caller's toolsets here. One that is off is seen, and says that it is off. */
  sees(server: string): boolean {
    return this.granted.has(server);
  }

  /** The tools that the caller may list and call. */
  readonly tools = lazy((): CatalogTool[] => {
    const { catalog } = this.reach;
    const offered =
      this.only === null
        ? this.knows.apps
          ? catalog.tools
          : catalog.exposed
        : catalog.toolsOf(this.only).filter(({ utility }) => !utility);
    return offered.filter((tool) => !this.whyNot(tool));
  });

  nameOf({ name, definition }: CatalogTool): string {
    return this.only === null ? shortenName(name, this.agent.max_name_length) : definition.name;
  }

  /** Finds the tools that the caller may not have too, so that a refusal can be recorded for their server. */
  find(name: string): CatalogTool | undefined {
    const { catalog } = this.reach;
    if (this.only === null) {
      const listed = this.shortened().get(name) ?? catalog.find(name);
      const ofApps = listed ? [] : this.toolsOfAppsNamed(name);
      return ofApps.length === 1 ? ofApps[0] : listed;
    }
    const tool = catalog.findOriginal(this.only, name);
    return tool?.utility ? undefined : tool;
  }

  /** An App's view knows its server's tools only by their original names. */
  toolsOfAppsNamed(name: string): CatalogTool[] {
    if (!this.knows.apps) return [];
    const withApps = new Set(this.tools().flatMap(({ hasApp, server }) => (hasApp ? server : [])));
    // One that is withheld still counts, or its view's call would go to the other server.
    const found = [...withApps].flatMap((server) => this.reach.catalog.findOriginal(server, name) ?? []);
    return found.filter(({ utility, definition }) => !utility && isVisibleTo('app', definition));
  }

  /** Why the caller may not have a tool, or `null` if it may. */
  whyNot(tool: CatalogTool): Message | null {
    if (!this.sees(tool.server) || !this.permits(tool)) return say('calls:forbidden', { tool: tool.name });
    if (!tool.withheld) return null;
    if (tool.withheld === 'app-only')
      return this.knows.apps ? null : say('calls:appOnly', { tool: tool.name });
    return say(tool.withheld === 'held' ? 'calls:held' : 'calls:withheld', { tool: tool.name });
  }

  serversWith(feature: Feature): ServerDefinition[] {
    const utility = UTILITY_OF[feature];
    const definition = { name: utility, annotations: { readOnlyHint: true } };
    return this.servers.filter(
      ({ name: server, policy }) =>
        policy.tools[feature] && this.permits({ server, name: exposedName(server, utility), definition }),
    );
  }

  /** The servers that a tool of this name could be from, likeliest first. */
  possibleOwnersOf(tool: string): ServerDefinition[] {
    return this.reach.servers
      .filter(({ name }) => (this.only === null ? tool.startsWith(serverPrefix(name)) : name === this.only))
      .sort((a, b) => Number(b.policy.enabled) - Number(a.policy.enabled) || b.name.length - a.name.length);
  }

  /** The possible owners that have not listed their tools yet, and that the caller may start to find out. */
  unlistedOwnersOf(tool: string, session: CallerSession): ServerDefinition[] {
    return this.possibleOwnersOf(tool).filter(
      (server) => this.sees(server.name) && this.reach.isOn(server.name) && server.isUnlistedFor(session),
    );
  }

  private readonly shortened = lazy(() => {
    const long = this.tools().filter(({ name }) => name.length > this.agent.max_name_length);
    return new Map(long.map((tool) => [this.nameOf(tool), tool]));
  });
}
