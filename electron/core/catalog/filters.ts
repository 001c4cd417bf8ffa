import type { ToolPolicy } from '#shared/config';
import { globMatcher, isGlob } from '#core/base/glob';

/** Tests an original tool name against a list of names and globs. */
function listMatcher(patterns: string[]): (name: string) => boolean {
  const literals = new Set(patterns);
  const globs = patterns.filter(isGlob).map(globMatcher);
  return (name) => literals.has(name) || globs.some((matches) => matches(name));
}

/** Whether the policy lets a native tool through. `include` wins when both lists are set. */
export function toolFilter({ include, exclude }: ToolPolicy): (name: string) => boolean {
  const isListed = listMatcher(include ?? exclude ?? []);
  return include ? isListed : (name) => !isListed(name);
}

/** The entries of the list in force that match none of these tools, which is usually a typo. */
export function idlePatterns({ include, exclude }: ToolPolicy, names: string[]): string[] {
  const known = new Set(names);
  return (include ?? exclude ?? []).filter((pattern) =>
    isGlob(pattern) ? !names.some(globMatcher(pattern)) : !known.has(pattern),
  );
}
