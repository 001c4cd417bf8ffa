import type { CatalogTool } from '#shared/catalog';
import type { Message } from '#shared/message';
import { fallbackName, settleNames, type Claimant } from './collisions';
import { explain, type Toolset } from './explain';
import { byIdentity } from '#core/base/memo';
import { toolsOfSource, type CatalogSource } from './source';

export type { CatalogSource };

export interface Catalog {
  /** In file order, withheld ones too. No two have the same name. */
  tools: CatalogTool[];
  exposed: CatalogTool[];
  /** Withheld tools too. A name with a hash suffix goes on working after its collision has ended. */
  find: (name: string) => CatalogTool | undefined;
  /** A utility tool is found only if no native tool has the name. */
  findOriginal: (server: string, originalName: string) => CatalogTool | undefined;
  toolsOf: (server: string) => CatalogTool[];
  /** Why the server has no toolset; reserved names, collisions, and filter entries that match nothing. */
  notesOf: (server: string) => Message[];
}

function claimantOf({ source, isOn, tools }: Toolset): Claimant {
  const isAwaited = isOn && !source.offering && !source.disabled;
  return { server: source.name, tools: isAwaited ? null : tools };
}

// Most catalogs are replaced before anyone needs these two indexes, so they are built at first use.
const byOriginalName = byIdentity(
  ({ tools }: Toolset) => new Map(tools.toReversed().map((tool) => [tool.definition.name, tool])),
);
const byFallbackName = byIdentity(
  (tools: CatalogTool[]) => new Map(tools.map((tool) => [fallbackName(tool), tool])),
);

/** `servers` is every entry of the config, in file order. */
export function buildCatalog(servers: CatalogSource[], isToolsetOn: (server: string) => boolean): Catalog {
  const toolsets = servers.map((source): Toolset => {
    const isOn = isToolsetOn(source.name);
    return { source, isOn, tools: toolsOfSource(source, isOn) };
  });
  const { owners, moved, collisions } = settleNames(toolsets.map(claimantOf));
  if (moved.size > 0)
    for (const toolset of toolsets) toolset.tools = toolset.tools.map((tool) => moved.get(tool) ?? tool);

  const tools = toolsets.flatMap((toolset) => toolset.tools);
  const byServer = new Map(toolsets.map((toolset) => [toolset.source.name, toolset]));
  const notesOf = byIdentity((toolset: Toolset) => explain(toolset, collisions));
  return {
    tools,
    exposed: tools.filter((tool) => !tool.withheld),
    find: (name) => owners.get(name) ?? byFallbackName(tools).get(name),
    findOriginal(server, originalName) {
      const toolset = byServer.get(server);
      return toolset && byOriginalName(toolset).get(originalName);
    },
    toolsOf: (server) => byServer.get(server)?.tools ?? [],
    notesOf(server) {
      const toolset = byServer.get(server);
      return toolset ? notesOf(toolset) : [];
    },
  };
}
