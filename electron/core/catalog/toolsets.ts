import type { ToolsetLists } from '#shared/config';

/** The servers that a list names as `<server>` or `mcp-<server>`. A name that could be either is the first. */
export function serversNamed(toolsets: string[], servers: string[]): Set<string> {
  const known = new Set(servers);
  const named = toolsets.map((toolset) => (known.has(toolset) ? toolset : toolset.replace(/^mcp-/, '')));
  return new Set(named.filter((server) => known.has(server)));
}

/** Hermes keeps its own toolsets in the same lists, so a list that names no server restricts nothing. */
export function toolsetSwitch(lists: ToolsetLists, servers: string[]): (server: string) => boolean {
  const enabled = serversNamed(lists.enabled, servers);
  const disabled = serversNamed(lists.disabled, servers);
  return (server) => !disabled.has(server) && (enabled.size === 0 || enabled.has(server));
}
