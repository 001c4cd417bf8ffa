import type { ToolFilter, ToolPolicy } from '#shared/config';
import { globMatcher, isGlob } from '#core/base/glob';

/** Tests a tool's name against a list of names and globs. */
export function listMatcher(patterns: string[]): (name: string) => boolean {
  const literals = new Set(patterns);
  const globs = patterns.filter(isGlob).map(globMatcher);
  return (name) => literals.has(name) || globs.some((matches) => matches(name));
}

/** `include` wins when both lists are set. */
function passing({ include, exclude }: ToolFilter): (name: string) => boolean {
  const isListed = listMatcher(include ?? exclude ?? []);
  return include ? isListed : (name) => !isListed(name);
}

/** Whether the policy lets a native tool through. */
export function toolFilter(policy: ToolPolicy): (name: string) => boolean {
  const filters = [policy, ...(policy.within ? [policy.within] : [])].map(passing);
  return (name) => filters.every((passes) => passes(name));
}

/** The entries of the list in force that match none of these tools, which is usually a typo. */
export function idlePatterns({ include, exclude }: ToolPolicy, names: string[]): string[] {
  const known = new Set(names);
  return (include ?? exclude ?? []).filter((pattern) =>
    isGlob(pattern) ? !names.some(globMatcher(pattern)) : !known.has(pattern),
  );
}
