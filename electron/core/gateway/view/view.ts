import type { Agent } from '#shared/agents';
import type { JsonObject } from '#shared/json';
import { lazy } from '#shared/lazy';
import { byIdentity } from '#core/base/memo';
import { Payload } from '#core/base/payload';
import { Access, type Feature } from '#core/call-path/access';
import { toolList } from '#core/catalog/listing/long-integers';
import { builtInTools } from '#core/catalog/search/built-ins';
import type { Reach } from '#core/servers/reach';
import { originalPrompts, prefixedPrompts, type Prompts } from './prompts';
import { mergedResources, originalResources, type Listed, type Resources } from './resources';

export type ListMethod = 'tools/list' | 'prompts/list' | 'resources/list' | 'resources/templates/list';

/** What an `Access` looks like in the protocol. Each part is built once. */
export class View {
  /** The agent is shown the built-in tools alone, and finds the others through them. */
  readonly searches: boolean;
  readonly prompts: () => Prompts;
  readonly resources: () => Resources;
  readonly lists: Record<ListMethod, () => Payload> = {
    'tools/list': lazy(() => this.listTools()),
    'prompts/list': lazy(() => this.prompts().list()),
    'resources/list': lazy(() => this.resources().list()),
    'resources/templates/list': lazy(() => this.resources().templates()),
  };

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

  /** What the handshake of either era says. While it is not known what will be offered, everything is. */
  get greeting(): { capabilities: JsonObject; instructions?: string } {
    const { only, servers, reach } = this.access;
    const server = only === null ? undefined : servers[0];
    const offering = server && reach.offeringOf(server);
    const has = (capability: string): boolean => !offering || Boolean(offering.capabilities[capability]);
    const { resources = true, prompts = true } = server?.policy.tools ?? {};
    return {
      capabilities: {
        tools: { listChanged: true },
        logging: {},
        ...(resources && has('resources') && { resources: { listChanged: true, subscribe: true } }),
        ...(prompts && has('prompts') && { prompts: { listChanged: true } }),
        ...(has('completions') && { completions: {} }),
      },
      instructions: offering?.instructions,
    };
  }

  private listTools(): Payload {
    const { access } = this;
    if (this.searches) return Payload.of({ tools: builtInTools(access.tools(), access.agent.read_only) });
    return toolList(access.tools().map((tool) => ({ ...tool.definition, name: access.nameOf(tool) })));
  }

  private listed(feature: Feature): Listed[] {
    const { access } = this;
    return access
      .serversWith(feature)
      .map((server) => ({ name: server.name, offering: access.reach.offeringOf(server) }));
  }
}

/** Shares one view among the sessions of an agent that reach the same at one endpoint. */
export class Views {
  // A reach and an agent are replaced when they change, and their views go with them.
  private readonly known = byIdentity<Reach, (agent: Agent) => Map<string | null, View>>(() =>
    byIdentity(() => new Map<string | null, View>()),
  );

  of(reach: Reach, agent: Agent, server: string | null): View {
    const views = this.known(reach)(agent);
    const view = views.get(server) ?? new View(new Access(reach, agent, server));
    if (server === null || view.access.sees(server)) views.set(server, view);
    return view;
  }
}
