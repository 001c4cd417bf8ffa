import type { Agent } from '#shared/agents';
import type { CatalogTool, ToolDefinition } from '#shared/catalog';
import { isObject } from '#shared/json';
import { lazy } from '#shared/lazy';
import { byIdentity } from '#core/base/memo';
import type { Payload } from '#core/base/payload';
import { Access, KNOWS_NOTHING, type Feature } from '#core/call-path/access';
import { toolList, toolPayload } from '#core/catalog/listing/long-integers';
import { builtInTools } from '#core/catalog/search/built-ins';
import type { ListName } from '#core/protocol/methods';
import type { Reach } from '#core/servers/reach';
import { taskSupportOf } from '#core/protocol/tasks';
import { originalPrompts, prefixedPrompts, type Prompts } from './prompts';
import { mergedResources, originalResources, type ListedServer, type Resources } from './resources';

export type ListMethod = 'tools/list' | 'prompts/list' | 'resources/list' | 'resources/templates/list';

const PARTS: Record<Exclude<ListName, 'tools'>, ListMethod[]> = {
  prompts: ['prompts/list'],
  resources: ['resources/list', 'resources/templates/list'],
};

/** A tool's definition under its catalog name. All views share the one object, and so its JSON text. */
const underOwnName = byIdentity(({ definition, name }: CatalogTool): ToolDefinition => ({
  ...definition,
  name,
}));

/** What an `Access` looks like in the protocol. Each part is built once, when it is first asked for. */
export class View {
  /** The agent is shown the built-in tools alone, and finds the others through them. */
  readonly searches: boolean;
  readonly prompts: () => Prompts;
  readonly resources: () => Resources;
  readonly lists: Record<ListMethod, () => Payload> = {
    'tools/list': lazy(() => toolList(this.tools())),
    'prompts/list': lazy(() => this.prompts().list()),
    'resources/list': lazy(() => this.resources().list()),
    'resources/templates/list': lazy(() => this.resources().templates()),
  };
  private readonly tools = lazy(() => this.listTools());

  constructor(readonly access: Access) {
    const { agent, only } = access;
    this.searches = agent.mode === 'search' && only === null;
    if (only === null) {
      this.prompts = lazy(() => prefixedPrompts(this.listed('prompts'), agent.max_name_length));
      this.resources = lazy(() => mergedResources(this.listed('resources')));
    } else {
      this.prompts = lazy(() => originalPrompts(this.listed('prompts')[0]));
      this.resources = lazy(() => originalResources(this.listed('resources')[0]));
    }
  }

  /** What tells whether a list has changed, without joining thousands of tools. */
  textsOf(list: ListName): string[] {
    const parts =
      list === 'tools' ? this.tools().map(toolPayload) : PARTS[list].map((method) => this.lists[method]());
    return parts.map(({ text }) => text);
  }

  private listTools(): ToolDefinition[] {
    const { access, searches } = this;
    const tools = access.tools();
    // An agent can show an App only for a tool that it has been given.
    const shown = searches
      ? tools.filter(({ hasApp, withheld }) => access.knows.apps && hasApp && !withheld)
      : tools;
    const builtIn = searches ? builtInTools(tools, access.agent.read_only) : [];
    return [...builtIn, ...shown.map((tool) => this.definitionOf(tool))];
  }

  /** Talaria follows a task for an agent that knows none, whose SDK would refuse to call a tool that requires one. */
  private definitionOf(tool: CatalogTool): ToolDefinition {
    const { definition } = tool;
    const name = this.access.nameOf(tool);
    const named = name === tool.name ? underOwnName(tool) : { ...definition, name };
    if (this.access.knows.tasks || taskSupportOf(definition) !== 'required') return named;
    return {
      ...named,
      execution: { ...(isObject(definition.execution) && definition.execution), taskSupport: 'optional' },
    };
  }

  private listed(feature: Feature): ListedServer[] {
    const { access } = this;
    return access
      .serversWith(feature)
      .map((server) => ({ name: server.name, offering: access.reach.offeringOf(server) }));
  }
}

/** Shares one view among the sessions of an agent that reach the same at one endpoint. */
export class Views {
  // A reach and an agent are replaced when they change, and their views go with them.
  private readonly known = byIdentity<Reach, (agent: Agent) => Map<string, View>>(() =>
    byIdentity(() => new Map<string, View>()),
  );

  of(reach: Reach, agent: Agent, server: string | null, knows = KNOWS_NOTHING): View {
    const key = JSON.stringify([server, knows.apps, knows.tasks]);
    const views = this.known(reach)(agent);
    const view = views.get(key) ?? new View(new Access(reach, agent, server, knows));
    if (server === null || view.access.sees(server)) views.set(key, view);
    return view;
  }
}
