import type { Offering, ToolChanges, ToolDefinition } from '#shared/catalog';
import { diffTools } from '#core/catalog/listing/changes';
import type { Listing } from '#core/servers/listing';

export const newAmong = ({ added, changed }: ToolChanges): ToolDefinition[] => [
  ...added,
  ...changed.map(({ after }) => after),
];

export const listsAlike = (listing: Listing, one: Offering, other: Offering): boolean =>
  diffTools(listing.pinned(one), listing.pinned(other)) === null;

/**
 * A tool that is held now is compared as it was last approved. Otherwise a small change in the next version
 * would carry an earlier one through unseen. With no `before`, the last list that was stored stands in.
 */
export function changesBetween(listing: Listing, before: Offering | null, after: Offering): ToolChanges {
  const known = before ? listing.pinned(before) : (listing.pins.record.seen ?? []);
  const held = new Map(listing.heldAmong(known).map((tool) => [tool.after, tool.before]));
  const approved = known.flatMap((tool) => (held.has(tool) ? (held.get(tool) ?? []) : tool));
  return diffTools(approved, listing.pinned(after)) ?? { added: [], removed: [], changed: [] };
}

/** An approval is of one exact definition, so whatever else the server lists later is still held. */
export async function approve(listing: Listing, changes: ToolChanges): Promise<void> {
  for (const { after } of listing.heldAmong(newAmong(changes))) listing.pins.approve(after);
  listing.changed();
  await listing.saved();
}
