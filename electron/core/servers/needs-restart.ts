import { isDeepStrictEqual } from 'node:util';
import type { ServerConfig } from '#shared/config';
import { CONFIG_KEYS, KEY_NAMES, type KeySpec } from '#shared/config-keys';
import { valueAt } from '#shared/json';

const RESTARTING = KEY_NAMES.filter((key) => {
  const spec: KeySpec = CONFIG_KEYS[key];
  return spec.restarts;
});

/** A sandbox's `network` is read anew for each connection. */
const withoutNetwork = (config: ServerConfig): ServerConfig =>
  config.transport === 'stdio' && config.sandbox
    ? { ...config, sandbox: { ...config.sandbox, network: [] } }
    : config;

function connectionSettings(whole: ServerConfig): unknown[] {
  const config = withoutNetwork(whole);
  // `sse_fallback` is what becomes of leaving `transport` out.
  return [...RESTARTING, 'sse_fallback'].map((key) => valueAt(config, key.split('.')));
}

/** Whether an edit changed the connection itself. A filter or a limit applies to the running one. */
export function needsRestart(before: ServerConfig, after: ServerConfig): boolean {
  return !isDeepStrictEqual(connectionSettings(before), connectionSettings(after));
}
