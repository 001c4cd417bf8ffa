import type { CatalogTool } from '#shared/catalog';
import { say, type Message } from '#shared/message';
import type { Collision } from './collisions';
import { idlePatterns } from './filters';
import { clip, notesAbout } from './listing/notes';
import type { CatalogSource } from './source';

export interface Toolset {
  source: CatalogSource;
  isOn: boolean;
  tools: CatalogTool[];
}

function whyEmpty({ source, isOn, tools }: Toolset): Message[] {
  if (!isOn) return [say('catalog:noToolset.off')];
  if (!source.offering || tools.some((tool) => !tool.withheld)) return [];
  if (tools.length > 0 && tools.every((tool) => tool.withheld === 'reserved-name'))
    return [say('catalog:noToolset.reserved')];
  if (tools.some((tool) => tool.withheld === 'held')) return [say('catalog:noToolset.held')];
  return [say(tools.length > 0 ? 'catalog:noToolset.filtered' : 'catalog:noToolset.empty')];
}

function filterNotes({ policy, offering }: CatalogSource): Message[] {
  if (!offering) return [];
  const key = policy.include ? 'tools.include' : 'tools.exclude';
  const names = offering.tools.map((tool) => tool.name);
  return notesAbout(idlePatterns(policy, names), (pattern) => say('catalog:idlePattern', { key, pattern }));
}

function collisionNote(collision: Collision): Message {
  const renamed = { tool: clip(collision.tool.definition.name), name: collision.tool.name };
  if (collision.kind === 'awaited')
    return say('catalog:nameAwaited', { ...renamed, server: collision.server });
  const { wanted, winner } = collision;
  const winnerName = clip(winner.definition.name);
  return say('catalog:nameTaken', { ...renamed, wanted, winner: winnerName, server: winner.server });
}

/** Everything about one server's toolset that its config entry would not lead the user to expect. */
export function explain(toolset: Toolset, collisions: Collision[]): Message[] {
  const reserved = toolset.tools.filter((tool) => tool.withheld === 'reserved-name');
  const lost = collisions.filter(({ tool }) => tool.server === toolset.source.name);
  return [
    ...whyEmpty(toolset),
    ...notesAbout(reserved, ({ definition }) => say('catalog:nameReserved', { tool: definition.name })),
    ...notesAbout(lost, collisionNote),
    ...filterNotes(toolset.source),
  ];
}
