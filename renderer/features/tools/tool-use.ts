import type { CatalogTool } from '#shared/catalog';
import type { ServerView } from '#shared/server';
import { DAYS_TO_JUDGE, daysBetween, type Usage } from '#shared/usage';
import { toolId } from './entries';

/** A tool, and what the history says of it. */
export interface UsedTool {
  id: string;
  tool: CatalogTool;
  server: ServerView;
  /** `null` while there is no history to ask. */
  use: {
    calls: number;
    lastCall: number | null;
    /** Since when a call to it would be on record. */
    since: number;
    until: number;
  } | null;
}

/** `servers` are those that one project sees, so a name stands for one of them. */
export function withUse(tools: CatalogTool[], servers: ServerView[], usage?: Usage | null): UsedTool[] {
  const byName = new Map(
    servers.map((server) => {
      const used = usage?.servers.find((one) => one.server === server.name);
      return [server.label, { server, used, calls: new Map(used?.tools.map((one) => [one.tool, one])) }];
    }),
  );
  return tools.flatMap((tool) => {
    const found = byName.get(tool.server);
    if (!found) return [];
    const { server, used } = found;
    const { calls = 0, lastCall = null, added = null } = found.calls.get(tool.definition.name) ?? {};
    const use =
      usage && used ? { calls, lastCall, since: Math.max(used.since, added ?? 0), until: usage.until } : null;
    return [{ id: toolId(tool), tool, server, use }];
  });
}

/** Not the utility tools: their switch also takes away the resources and prompts that agents read without them. */
export const isUnused = ({ tool, use }: UsedTool): boolean =>
  use?.calls === 0 && !tool.withheld && !tool.utility;

export const hadTime = ({ use }: UsedTool): boolean =>
  use !== null && daysBetween(use.since, use.until) >= DAYS_TO_JUDGE;

/** What agents are given of these tools. */
export const tokensOf = (tools: UsedTool[]): number =>
  tools.reduce((sum, { tool }) => sum + (tool.withheld ? 0 : tool.tokens), 0);

export const callsOf = (tools: UsedTool[]): number | null =>
  tools.some(({ use }) => use) ? tools.reduce((sum, { use }) => sum + (use?.calls ?? 0), 0) : null;

export function byServer(tools: UsedTool[]): { server: ServerView; tools: UsedTool[] }[] {
  const groups = new Map<string, { server: ServerView; tools: UsedTool[] }>();
  for (const one of tools) {
    const group = groups.get(one.server.name) ?? { server: one.server, tools: [] };
    groups.set(one.server.name, group);
    group.tools.push(one);
  }
  return [...groups.values()];
}
