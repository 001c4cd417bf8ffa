import type { AgentView } from '#shared/agents';
import { BUILT_IN_TOOLS } from '#core/catalog/search/built-ins';
import type { Catalog } from '#core/catalog/catalog';
import { estimateTokens } from '#core/catalog/tokens';
import { serversNamed } from '#core/catalog/toolsets';
import type { Agents } from './agents';

/** Each agent with what its toolsets come to, given the servers of the config. */
export function agentViews(agents: Agents, catalog: Catalog, serverNames: string[]): AgentView[] {
  return agents.all.map(({ name, toolsets, mode, max_name_length, direct }) => {
    const servers = toolsets ? serversNamed(toolsets, serverNames) : new Set(serverNames);
    const tools = catalog.exposed.filter(({ server }) => servers.has(server) && !direct.includes(server));
    return {
      name,
      toolsets,
      mode,
      max_name_length,
      direct,
      servers: [...servers],
      unknownToolsets: toolsets?.filter((toolset) => serversNamed([toolset], serverNames).size === 0) ?? [],
      tools: tools.length,
      tokens: tools.reduce((sum, tool) => sum + tool.tokens, 0),
      searchTokens: BUILT_IN_TOOLS.reduce((sum, tool) => sum + estimateTokens(tool), 0),
      lastCallAt: agents.lastCallOf(name),
    };
  });
}
