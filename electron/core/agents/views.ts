import { agentSchema, type AgentView } from '#shared/agents';
import { parseServerId } from '#shared/server-id';
import type { Catalog } from '#core/catalog/catalog';
import { builtInTools } from '#core/catalog/search/built-ins';
import { estimateTokens } from '#core/catalog/tokens';
import type { Toolsets } from '#core/catalog/toolsets';
import { writtenIn, type WithEntries } from '#core/config/loaded-config';
import type { Agents } from './agents';
import { toolRights } from './tool-rights';

interface Offered {
  catalog: Catalog;
  instructionTokensOf: (server: string) => number;
}

/** Each agent with what its rights come to, given the servers of the config. */
export function agentViews(
  agents: Agents,
  fleet: { ids: string[]; toolsets: Toolsets; reachIn: (project: null) => Offered },
  config: WithEntries,
): AgentView[] {
  const { ids, toolsets } = fleet;
  const offered = fleet.reachIn(null);
  const names = [...new Set(ids.map((id) => parseServerId(id).name))];
  const isListed = (server: string): boolean => writtenIn(config, server)?.listed !== false;
  return agents.all.map((record) => {
    // A record holds the hash of the token too.
    const agent = agentSchema.parse(record);
    const { name, direct } = agent;
    const servers = toolsets.grantedTo(agent, names);
    const permits = toolRights(agent);
    const tools = offered.catalog.exposed.filter(
      (tool) =>
        servers.has(tool.server) && isListed(tool.server) && !direct.includes(tool.server) && permits(tool),
    );
    const instructing = [...new Set(tools.map(({ server }) => server))];
    const instructionTokens = instructing.reduce(
      (sum, server) => sum + offered.instructionTokensOf(server),
      0,
    );
    const means = (toolset: string): boolean =>
      toolsets.grantedTo({ name, toolsets: [toolset] }, names).size > 0;
    return {
      ...agent,
      servers: [...servers],
      unknownToolsets: agent.toolsets?.filter((toolset) => !means(toolset)) ?? [],
      tools: tools.length,
      tokens: tools.reduce((sum, tool) => sum + tool.tokens, instructionTokens),
      searchTokens: builtInTools(tools, agent.read_only).reduce((sum, tool) => sum + estimateTokens(tool), 0),
      revision: agents.revision,
      lastCallAt: agents.lastCallOf(name),
    };
  });
}
