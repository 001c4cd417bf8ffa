import { toolFilter } from '#core/catalog/filters';
import { globMatcher } from '#core/catalog/glob';
import type { ToolPolicy } from '#shared/config';
import type { Operation } from '#shared/edits';

/** The operations behind one tool's switch. Every other tool in `allToolNames` keeps its state. */
export function toggleTool(
  server: string,
  policy: ToolPolicy,
  allToolNames: string[],
  toolName: string,
  on: boolean,
): Operation[] {
  if (toolFilter(policy)(toolName) === on) return [];
  const list = policy.include ? 'include' : 'exclude';
  const at = { server, path: ['tools', list] };
  const add = (name: string): Operation => {
    const catchesOthers = allToolNames.filter(globMatcher(name)).some((other) => other !== name);
    return { op: 'add-item', ...at, item: catchesOthers ? name.replace(/[*?[]/g, '[$&]') : name };
  };
  if (on === (list === 'include')) return [add(toolName)];

  // A glob cannot leave one name out, so it gives way to the names that only it matched.
  const patterns = policy[list] ?? [];
  const dropped = patterns.filter((pattern) => globMatcher(pattern)(toolName));
  const kept = patterns.filter((pattern) => !dropped.includes(pattern));
  const [before, after] = [toolFilter(policy), toolFilter({ ...policy, [list]: kept })];
  const uncovered = allToolNames.filter((name) => name !== toolName && before(name) !== after(name));
  if (list === 'exclude' && kept.length + uncovered.length === 0) return [{ op: 'unset', ...at }];
  return [...uncovered.map(add), ...dropped.map((item): Operation => ({ op: 'remove-item', ...at, item }))];
}
