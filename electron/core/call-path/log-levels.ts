import type { Connection } from '#core/connections/connection';
import { Payload } from '#core/base/payload';

/** Where a call carries the level that its caller wants, in either era. */
export const LOG_LEVEL_META = 'io.modelcontextprotocol/logLevel';

export const LOG_LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'];

export const isLogLevel = (level: unknown): level is string =>
  typeof level === 'string' && LOG_LEVELS.includes(level);

export const isAtLeast = (level: unknown, least: string): boolean =>
  LOG_LEVELS.indexOf(isLogLevel(level) ? level : 'info') >= LOG_LEVELS.indexOf(least);

const levels = new WeakMap<Connection, string>();

/**
 * A legacy server has one level for all who share it. It is only ever made more talkative, and never
 * quieter than `info`, so that one agent cannot silence it for the others. The gateway filters for each.
 */
export function widenLogLevel(connection: Connection, wanted: string): void {
  const level = wanted === 'debug' ? 'debug' : 'info';
  const current = levels.get(connection);
  if (connection.era !== 'legacy' || !connection.capabilities.logging) return;
  if (current && isAtLeast(level, current)) return;
  levels.set(connection, level);
  const options = { signal: new AbortController().signal };
  connection
    .request('logging/setLevel', Payload.of({ level }), options)
    .catch(() => levels.delete(connection));
}
