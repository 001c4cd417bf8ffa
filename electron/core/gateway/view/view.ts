import type { Agent } from '#shared/agents';
import type { JsonObject } from '#shared/json';
import { lazy } from '#shared/lazy';
import { BUILT_IN_TOOLS } from '#core/catalog/search/built-ins';
import type { Catalog } from '#core/catalog/catalog';
import { serversNamed, toolsetSwitch } from '#core/catalog/toolsets';
import { Payload } from '#core/base/payload';
import type { ManagedServer } from '#core/servers/managed-server';
import type { GatewayServices } from '../services';
import { originalPrompts, prefixedPrompts, type PromptShelf } from './prompts';
import { mergedResources, originalResources, type ResourceShelf } from './resources';
import { originalTools, prefixedTools, type ToolShelf } from './tools';

export type ListMethod = 'tools/list' | 'prompts/list' | 'resources/list' | 'resources/templates/list';

/** What one agent sees at one endpoint, until the catalog or its rights change. Each part is built once. */
export class View {
  /** The servers that answer this agent here: in its toolsets, enabled, and not switched off. */
  readonly servers: ManagedServer[];
  readonly catalog: Catalog;
  /** The agent is shown the built-in tools alone, and finds the others through them. */
  readonly searches: boolean;
  readonly tools: () => ToolShelf;
  readonly prompts: () => PromptShelf;
  readonly resources: () => ResourceShelf;
  readonly lists: Record<ListMethod, () => Payload> = {
    'tools/list': lazy(() => (this.searches ? Payload.of({ tools: BUILT_IN_TOOLS }) : this.tools().list())),
    'prompts/list': lazy(() => this.prompts().list()),
    'resources/list': lazy(() => this.resources().list()),
    'resources/templates/list': lazy(() => this.resources().templates()),
  };
  private readonly granted: Set<string>;

  constructor(
    { fleet, toolsets }: GatewayServices,
    agent: Agent,
    /** The server of `/mcp/<server>`, or `null` for `/mcp`. */
    readonly only: string | null,
  ) {
    this.catalog = fleet.catalog;
    this.searches = agent.mode === 'search' && only === null;
    const names = fleet.all.map(({ name }) => name);
    const allowed = agent.toolsets ? [...serversNamed(agent.toolsets, names)] : names;
    const isOn = toolsetSwitch(toolsets(), names);
    // A server that the app reaches at its own endpoint must not reach it a second time through `/mcp`.
    const isHere = (name: string): boolean => (only === null ? !agent.direct.includes(name) : name === only);
    this.granted = new Set(allowed.filter(isHere));
    this.servers = fleet.all.filter(({ name, policy }) => this.sees(name) && policy.enabled && isOn(name));

    const withPrompts = this.servers.filter(({ policy }) => policy.tools.prompts);
    const withResources = this.servers.filter(({ policy }) => policy.tools.resources);
    if (only === null) {
      this.tools = lazy(() => prefixedTools(this.catalog, this.sees, agent.max_name_length));
      this.prompts = lazy(() => prefixedPrompts(withPrompts, agent.max_name_length));
      this.resources = lazy(() => mergedResources(withResources));
    } else {
      this.tools = lazy(() => originalTools(this.catalog, only));
      this.prompts = lazy(() => originalPrompts(withPrompts[0]));
      this.resources = lazy(() => originalResources(withResources[0]));
    }
  }

  readonly sees = (server: string): boolean => this.granted.has(server);

  /** Whether the endpoint is there for this agent. */
  get exists(): boolean {
    return this.only === null || this.sees(this.only);
  }

  /** What the handshake of either era says. While it is not known what will be offered, everything is. */
  get greeting(): { capabilities: JsonObject; instructions?: string } {
    const server = this.only === null ? undefined : this.servers[0];
    const offered = server?.listing.offering?.capabilities;
    const has = (capability: string): boolean => !offered || Boolean(offered[capability]);
    const { resources = true, prompts = true } = server?.policy.tools ?? {};
    return {
      capabilities: {
        tools: { listChanged: true },
        logging: {},
        ...(resources && has('resources') && { resources: { listChanged: true, subscribe: true } }),
        ...(prompts && has('prompts') && { prompts: { listChanged: true } }),
        ...(has('completions') && { completions: {} }),
      },
      instructions: server?.link.supervisor.connection?.instructions ?? undefined,
    };
  }
}

/** Shares one view among all the sessions of an agent at an endpoint. */
export class Views {
  private readonly byAgent = new Map<string, Map<string | null, View>>();

  constructor(private readonly services: GatewayServices) {}

  of(agent: Agent, server: string | null): View {
    // An agent that is allowed everything sees what any other such agent does.
    const isLimited = agent.toolsets !== null || agent.direct.length > 0;
    const rights = `${agent.mode} ${agent.max_name_length} ${isLimited ? agent.name : ''}`;
    const known = this.byAgent.get(rights)?.get(server);
    if (known) return known;
    const view = new View(this.services, agent, server);
    if (view.exists) this.byAgent.set(rights, new Map(this.byAgent.get(rights)).set(server, view));
    return view;
  }

  clear(): void {
    this.byAgent.clear();
  }
}
