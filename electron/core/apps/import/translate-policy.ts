import type { Problems } from '#core/config/problems';
import { flagOf, typedFor } from '#core/config/scalars';
import type { Tree } from '#core/config/tree';
import type { ConfigKey } from '#shared/config-keys';
import { isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import type { Dialect } from './dialects';
import { plainOf, type ForeignEntry } from './foreign-entry';

/** Nobody waits this many seconds for a tool, or this few milliseconds. */
const LEAST_MILLISECONDS = 1000;

export function translatePolicy(foreign: ForeignEntry, dialect: Dialect, problems: Problems): JsonObject {
  const disabled = foreign.text('disabled');
  const enabled = disabled && flagOf(disabled) ? false : typed('enabled', foreign.take('enabled'));
  const startupMs = typed('connect_timeout', foreign.take('startup_timeout_ms'));
  return {
    enabled: enabled === true ? undefined : enabled,
    timeout: typed('timeout', foreign.take('tool_timeout_sec')) ?? timeoutOf(foreign, dialect, problems),
    connect_timeout:
      typed('connect_timeout', foreign.take('startup_timeout_sec')) ??
      (typeof startupMs === 'number' ? startupMs / 1000 : startupMs),
    supports_parallel_tool_calls: true,
    tools: filterOf(foreign),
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

/** In other apps the deny list wins and in Hermes `include` does, so the one is taken out of the other. */
function filterOf(foreign: ForeignEntry): JsonObject {
  // Gemini lets a name carry an argument list, which it ignores.
  const allowed = foreign
    .texts('enabled_tools', 'includeTools', 'tools')
    ?.map((name) => name.replace(/\(.*/, ''));
  const denied = foreign.texts('disabled_tools', 'excludeTools', 'disabledTools') ?? [];
  // Goose's list allows every tool while it is empty.
  const available = foreign.texts('available_tools');
  const include = allowed ?? (available?.length ? available : undefined);
  if (include && !include.includes('*')) return { include: include.filter((name) => !denied.includes(name)) };
  return denied.length > 0 ? { exclude: denied } : {};
}

function typed(key: ConfigKey, tree: Tree | undefined): unknown {
  return tree?.kind === 'text' ? typedFor(key, tree) : plainOf(tree);
}

/** Copies keys that are spelt and meant as in Hermes. */
export function copyKeys(foreign: ForeignEntry, keys: readonly ConfigKey[], entry: JsonObject): void {
  for (const key of keys) {
    const value = typed(key, foreign.take(key));
    if (value === undefined) continue;
    const [outer = key, inner] = key.split('.');
    const group = entry[outer];
    entry[outer] = inner ? { ...(isObject(group) ? group : {}), [inner]: value } : value;
  }
}
