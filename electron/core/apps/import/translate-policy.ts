import type { Problems } from '#core/config/problems';
import { typedFor } from '#core/config/scalars';
import type { Field, Tree } from '#core/config/tree';
import { isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import type { Dialect } from './dialects';
import { plainOf, type ForeignEntry } from './foreign-entry';
import type { OuterSettings } from './outer-settings';

/** Nobody waits this many seconds for a tool, or this few milliseconds. */
const LEAST_MILLISECONDS = 1000;

interface Context {
  source: Field;
  dialect: Dialect;
  outer?: OuterSettings;
}

interface Filter {
  include?: string[];
  exclude?: string[];
}

export function translatePolicy(
  foreign: ForeignEntry,
  { source, dialect, outer }: Context,
  problems: Problems,
): JsonObject {
  const disabled = typed('enabled', foreign.take('disabled'));
  const own = typed('enabled', foreign.take('enabled', 'enable', 'isActive', 'active'));
  const switched = switchedFilter(outer?.tools ?? []);
  const isOffOutside = outer?.isOff || switched.include?.length === 0;
  if (isOffOutside) problems.note(source.line, null, say('apps:entry.switchedOff'));
  const isUnclear = disabled !== undefined && disabled !== '' && typeof disabled !== 'boolean';
  if (isUnclear) problems.warn(source.line, 'disabled', say('apps:entry.unclearSwitch'));
  const enabled = isOffOutside || isUnclear || disabled === true ? false : own;
  const tools = filterOf(foreign, isOffOutside ? {} : switched);
  // `include` cannot say "these, but for those" with globs.
  if (tools.include && tools.exclude) problems.warn(source.line, 'tools', say('apps:entry.filterWider'));
  const startupMs = typed('connect_timeout', foreign.take('startup_timeout_ms'));
  return {
    enabled: enabled === true ? undefined : enabled,
    timeout: typed('timeout', foreign.take('tool_timeout_sec')) ?? timeoutOf(foreign, dialect, problems),
    connect_timeout:
      typed('connect_timeout', foreign.take('startup_timeout_sec')) ??
      (typeof startupMs === 'number' ? startupMs / 1000 : startupMs),
    // Other apps let a server's calls overlap.
    supports_parallel_tool_calls: true,
    tools: tools.include ? { include: tools.include } : tools,
  };
}

function timeoutOf(foreign: ForeignEntry, { timeoutUnit }: Dialect, problems: Problems): unknown {
  const written = foreign.take('timeout');
  const timeout = typed('timeout', written);
  if (!written || typeof timeout !== 'number' || timeoutUnit === 'seconds') return timeout;
  if (timeoutUnit === 'milliseconds') return timeout / 1000;
  if (timeout < LEAST_MILLISECONDS) return timeout;
  problems.warn(written.line, 'timeout', say('apps:entry.milliseconds', { seconds: timeout / 1000 }));
  return timeout / 1000;
}

function switchedFilter(rules: OuterSettings['tools']): Filter {
  return rules.reduce<Filter>(({ include, exclude = [] }, { pattern, on }) => {
    // A general permission does not bring back a tool that was switched off by name.
    if (pattern === '*') return on ? { exclude } : { include: [] };
    if (!on) return { include, exclude: [...exclude, pattern] };
    return { include: include && [...include, pattern], exclude: exclude.filter((name) => name !== pattern) };
  }, {});
}

/**
 * In other apps the deny list wins and in Hermes `include` does, so the one is taken out of the other. Both are left only
 * where a glob keeps that from being done.
 */
function filterOf(foreign: ForeignEntry, switched: Filter): Filter {
  // Gemini lets a name carry an argument list, which it ignores.
  const allowed = foreign
    .texts('enabled_tools', 'enabledTools', 'includeTools', 'tools')
    ?.map((name) => name.replace(/\(.*/, ''));
  const denied = [
    ...(foreign.texts('disabled_tools', 'excludeTools', 'disabledTools') ?? []),
    ...(switched.exclude ?? []),
  ];
  // Goose's list allows every tool while it is empty.
  const available = foreign.texts('available_tools');
  const listed = allowed ?? (available?.length ? available : switched.include);
  if (!listed || listed.includes('*')) return denied.length > 0 ? { exclude: denied } : {};
  const include = listed.filter((name) => !denied.includes(name));
  const hasGlob = denied.length > 0 && [...include, ...denied].some((name) => name.includes('*'));
  return hasGlob ? { include, exclude: denied } : { include };
}

function typed(key: string, tree: Tree | undefined): unknown {
  return tree?.kind === 'text' ? typedFor(key, tree) : plainOf(tree);
}

/** Copies keys that are spelt and meant as in Hermes. */
export function copyKeys(foreign: ForeignEntry, keys: readonly string[], entry: JsonObject): void {
  for (const key of keys) {
    const value = typed(key, foreign.take(key));
    if (value === undefined) continue;
    const [outer = key, inner] = key.split('.');
    const group = entry[outer];
    entry[outer] = inner ? { ...(isObject(group) ? group : {}), [inner]: value } : value;
  }
}
