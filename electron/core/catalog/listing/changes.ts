import { createHash } from 'node:crypto';
import type { ToolChanges, ToolDefinition } from '#shared/catalog';
import { isObject } from '#shared/json';
import { byIdentity } from '#core/base/memo';

function withSortedKeys(_key: string, value: unknown): unknown {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/**
 * Changes when anything does that a model or the user may be shown, whatever the order of the keys.
 * Stored pins are whole definitions, so they stay valid when this takes in more.
 */
export const pinOf = byIdentity(({ _meta: meta, longIntegers, ...shown }: ToolDefinition): string => {
  const digits = isObject(longIntegers) ? { ...longIntegers, _meta: undefined } : {};
  // The rest of `_meta` is for programs, and may differ with every list.
  const pinned = { shown, digits, ui: isObject(meta) ? meta.ui : undefined };
  const text = JSON.stringify(pinned, withSortedKeys);
  return createHash('sha256').update(text).digest('hex');
});

/** `null` when both lists hold the same pins, in any order. */
export function diffTools(before: ToolDefinition[], after: ToolDefinition[]): ToolChanges | null {
  const unmatched = new Map(before.map((tool) => [tool.name, tool]));
  const added: ToolChanges['added'] = [];
  const changed: ToolChanges['changed'] = [];
  for (const tool of after) {
    const earlier = unmatched.get(tool.name);
    if (!earlier) added.push(tool);
    else if (pinOf(earlier) !== pinOf(tool)) changed.push({ before: earlier, after: tool });
    unmatched.delete(tool.name);
  }
  const removed = [...unmatched.values()];
  return added.length + removed.length + changed.length > 0 ? { added, removed, changed } : null;
}
