import { toolFilter } from '#core/catalog/filters';
import { globMatcher, isGlob } from '#core/base/glob';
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
  const patternFor = (name: string): string => {
    const catchesOthers =
      isGlob(name) && allToolNames.filter(globMatcher(name)).some((other) => other !== name);
    return catchesOthers ? name.replace(/[*?[]/g, '[$&]') : name;
  };
  if (on === (list === 'include')) return [{ op: 'add-item', ...at, item: patternFor(toolName) }];

  // A glob cannot leave one name out, so it gives way to the names that only it matched.
  const patterns = policy[list] ?? [];
  const dropped = patterns.filter((pattern) => globMatcher(pattern)(toolName));
  const kept = patterns.filter((pattern) => !dropped.includes(pattern));
  const [before, after] = [toolFilter(policy), toolFilter({ ...policy, [list]: kept })];
  const uncovered = allToolNames.filter((name) => name !== toolName && before(name) !== after(name));
  if (list === 'exclude' && kept.length + uncovered.length === 0) return [{ op: 'unset', ...at }];
  if (uncovered.length > 0) return [{ op: 'set', ...at, value: [...kept, ...uncovered.map(patternFor)] }];
  return dropped.map((item) => ({ op: 'remove-item', ...at, item }));
}
