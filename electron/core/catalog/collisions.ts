import type { CatalogTool } from '#shared/catalog';
import { serverPrefix, withHash } from './names';

/** One server's tools under the names that they would have alone, or `null` while they are awaited. */
export interface Claimant {
  server: string;
  tools: CatalogTool[] | null;
}

/** An exposed tool that did not get the name it wanted. */
export type Collision =
  | { kind: 'taken'; tool: CatalogTool; wanted: string; winner: CatalogTool }
  | { kind: 'awaited'; tool: CatalogTool; server: string };

/** Depends on nothing but the tool, so it means the same tool whatever else is connected. */
export function fallbackName({ name, server, definition, utility }: CatalogTool, attempt = 0): string {
  return withHash(name, JSON.stringify([server, definition.name, utility, attempt]));
}

/**
 * Renames tools in place until each name has one owner. `claimants` are in file order.
 *
 * A name under the prefix of a later server whose tools are still awaited is left free, or calls meant
 * for that server would reach another one until it connects. A shorter prefix holds nothing back:
 * `github` being down must not rename every tool of `github-work`.
 */
export function settleNames(claimants: Claimant[]): Collision[] {
  const owners = new Map<string, CatalogTool>();
  const collisions: Collision[] = [];
  const awaited: { server: string; prefix: string }[] = [];
  const withheld: CatalogTool[] = [];

  for (const { server, tools } of claimants.toReversed()) {
    const prefix = serverPrefix(server);
    const rivals = awaited.filter((rival) => rival.prefix.startsWith(prefix));
    if (!tools) awaited.push({ server, prefix });
    for (const tool of byPrecedence(tools ?? [])) {
      const winner = owners.get(tool.name);
      const rival = rivals.find((candidate) => tool.name.startsWith(candidate.prefix));
      // A held tool keeps its claim, or calls meant for it would reach its rival meanwhile.
      if (tool.withheld && tool.withheld !== 'held') withheld.push(tool);
      else if (winner) collisions.push({ kind: 'taken', tool, wanted: tool.name, winner });
      else if (rival) collisions.push({ kind: 'awaited', tool, server: rival.server });
      else owners.set(tool.name, tool);
    }
  }

  const moveAside = (tool: CatalogTool): void => {
    let attempt = 0;
    while (owners.has(fallbackName(tool, attempt))) attempt++;
    tool.name = fallbackName(tool, attempt);
  };
  for (const { tool } of collisions) {
    moveAside(tool);
    owners.set(tool.name, tool);
  }
  // Withheld tools take what is left, so that filtering one of two colliding tools ends the collision.
  for (const tool of withheld) {
    if (owners.has(tool.name)) moveAside(tool);
    owners.set(tool.name, tool);
  }
  return collisions.reverse();
}

/** Within a server, native tools beat utility tools, and a later one beats an earlier one. */
function byPrecedence(tools: CatalogTool[]): CatalogTool[] {
  return [...tools.filter((tool) => tool.utility), ...tools.filter((tool) => !tool.utility)].reverse();
}
