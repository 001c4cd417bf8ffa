import type { CatalogTool } from '#shared/catalog';
import { byIdentity } from '#core/base/memo';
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

export interface Settlement {
  /** Every tool, by its final name. */
  owners: Map<string, CatalogTool>;
  /** The copy under another name that stands for each tool that had to move aside. */
  moved: Map<CatalogTool, CatalogTool>;
  collisions: Collision[];
}

/** Depends on nothing but the tool, so it means the same tool whatever else is connected. */
export function fallbackName({ name, server, definition, utility }: CatalogTool, attempt = 0): string {
  return withHash(name, JSON.stringify([server, definition.name, utility, attempt]));
}

/** Within a server, native tools beat utility tools, and a later one beats an earlier one. */
const byPrecedence = byIdentity((tools: CatalogTool[]) =>
  [...tools.filter((tool) => tool.utility), ...tools.filter((tool) => !tool.utility)].reverse(),
);

/**
 * Gives each name one owner. `claimants` are in file order.
 *
 * A name under the prefix of a later server whose tools are still awaited is left free, or calls meant
 * for that server would reach another one until it connects. A shorter prefix holds nothing back:
 * `github` being down must not rename every tool of `github-work`.
 */
export function settleNames(claimants: Claimant[]): Settlement {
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

  const moved: Settlement['moved'] = new Map();
  const moveAside = (tool: CatalogTool): CatalogTool => {
    let attempt = 0;
    while (owners.has(fallbackName(tool, attempt))) attempt++;
    const copy = { ...tool, name: fallbackName(tool, attempt) };
    owners.set(copy.name, copy);
    moved.set(tool, copy);
    return copy;
  };
  for (const collision of collisions) collision.tool = moveAside(collision.tool);
  // Withheld tools take what is left, so that filtering one of two colliding tools ends the collision.
  for (const tool of withheld) {
    if (owners.has(tool.name)) moveAside(tool);
    else owners.set(tool.name, tool);
  }
  return { owners, moved, collisions: collisions.reverse() };
}
