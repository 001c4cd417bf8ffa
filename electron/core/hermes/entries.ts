import { writtenIn, type WithEntries } from '#core/config/loaded-config';
import { agentOf } from '#core/apps/connect/app-agent';
import type { AppDocument } from '#core/apps/connect/app-document';
import type { EntrySwitches } from '#core/apps/connect/plans';
import { flagOf } from '#core/config/scalars';
import type { KeyChange } from '#core/apps/connect/formats/format';
import { isOwnEntry, pointEntry } from '#core/apps/connect/own-entries';
import type { ConnectParts } from '#core/apps/connect/parts';
import type { ConnectionRecord, EntryRoute } from '#core/apps/connect/records';
import {
  isMapReading,
  readAt,
  replacedAt,
  textOf,
  toReading,
  type Reading,
} from '#core/editing/yaml/reading';
import type { ServerConfig } from '#shared/config';
import type { EditEntry } from '#shared/edits';

/** Hermes applies these to its own side of the connection. Everything else in an entry is now Talaria's to apply. */
const KEPT_BY_HERMES = ['enabled', 'timeout', 'supports_parallel_tool_calls'];

/** Hermes has no main entry, so it gets one for each server that it may use. */
export function newToHermes(
  config: WithEntries,
  hermes: AppDocument,
  wired: EntryRoute[],
  parts: ConnectParts,
): EntryRoute[] {
  const servers = [...config.entries.keys()];
  const reached = new Set(wired.map(([, server]) => server));
  return [...parts.toolsets.grantedTo(agentOf('hermes', parts).agent, servers)]
    .filter((server) => !reached.has(server) && !hermes.entries.has(server))
    .filter((server) => writtenIn(config, server)?.listed !== false)
    .map((server) => [server, server]);
}

function policyOf(server: ServerConfig | undefined): Reading {
  if (!server) return null;
  const { timeout, supports_parallel_tool_calls } = server;
  return toReading({ timeout, supports_parallel_tool_calls });
}

/** Replaces an entry that Hermes ran by itself, and only points one that Connect wrote. */
export function pointHermesEntry(
  hermes: AppDocument,
  name: string,
  endpoint: EditEntry,
  server: ServerConfig | undefined,
): KeyChange[] {
  const old = hermes.entry(name);
  if (isOwnEntry(hermes, old)) return pointEntry(hermes, name, endpoint);
  const source = isMapReading(old) ? old : policyOf(server);
  const value = KEPT_BY_HERMES.reduce((entry, key) => {
    const kept = readAt(source, [key]);
    return kept === null ? entry : replacedAt(entry, [key], kept);
  }, toReading(endpoint));
  // The entry is first overwritten with a word, to drop its `<<` merges. An edit by key would leave them in force.
  return [...(old === null ? [] : [{ path: [name], value: name }]), { path: [name], value }];
}

/**
 * For a server that is off, Hermes would still offer its four tools for resources and prompts. An entry that the
 * user has switched off in Hermes is left to them.
 */
export function followSwitches(
  hermes: AppDocument,
  routes: EntryRoute[],
  record: ConnectionRecord,
  parts: ConnectParts,
): EntrySwitches {
  const loaded = parts.config.current;
  const isOn = parts.toolsets.switchOf(loaded.toolsets, [...loaded.entries.keys()]);
  const switches: EntrySwitches = { off: [], changes: [] };
  for (const [name, server] of routes) {
    const entry = hermes.entry(name);
    const wasOff = record.off.includes(name);
    const saysOff = flagOf(textOf(readAt(entry, ['enabled'])) ?? '') === false;
    const isOff = writtenIn(loaded, server)?.enabled === false || !isOn(server);
    if (!wasOff && (!isOff || (saysOff && isOwnEntry(hermes, entry)))) continue;
    if (isOff) switches.off.push(name);
    if (!isOff || !saysOff)
      switches.changes.push({ path: [name, 'enabled'], value: isOff ? toReading(false) : null });
  }
  return switches;
}
