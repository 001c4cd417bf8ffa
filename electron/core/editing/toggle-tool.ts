import { toolFilter } from '#core/catalog/filters';
import { globMatcher, isGlob } from '#core/base/glob';
import type { ToolPolicy } from '#shared/config';
import type { Operation } from '#shared/edits';

/** The operations behind the switches of some of one server's tools. Every other tool in `allToolNames` keeps its state. */
export function toggleTools(
  server: string,
  policy: ToolPolicy,
  allToolNames: string[],
  toolNames: string[],
  on: boolean,
): Operation[] {
  const before = toolFilter(policy);
  const switched = new Set(toolNames.filter((name) => before(name) !== on));
  if (switched.size === 0) return [];
  const list = policy.include ? 'include' : 'exclude';
  const at = { server, path: ['tools', list] };
  const patternFor = (name: string): string => {
    const catchesOthers =
      isGlob(name) && allToolNames.filter(globMatcher(name)).some((other) => other !== name);
    return catchesOthers ? name.replace(/[*?[]/g, '[$&]') : name;
  };
  const patterns = policy[list] ?? [];
  // Each operation costs a parse of the file, so many items are written as one list.
  if (on === (list === 'include')) {
    const items = [...switched].map(patternFor);
    if (items.length > 1) return [{ op: 'set', ...at, value: [...patterns, ...items] }];
    return items.map((item) => ({ op: 'add-item', ...at, item }));
  }

  // A glob cannot leave one name out, so it gives way to the names that only it matched.
  const dropped = patterns.filter((pattern) => [...switched].some(globMatcher(pattern)));
  const kept = patterns.filter((pattern) => !dropped.includes(pattern));
  const after = toolFilter({ ...policy, [list]: kept });
  const uncovered = allToolNames.filter((name) => !switched.has(name) && before(name) !== after(name));
  if (list === 'exclude' && kept.length + uncovered.length === 0) return [{ op: 'unset', ...at }];
  if (uncovered.length > 0 || switched.size > 1)
    return [{ op: 'set', ...at, value: [...kept, ...uncovered.map(patternFor)] }];
  return dropped.map((item) => ({ op: 'remove-item', ...at, item }));
}
