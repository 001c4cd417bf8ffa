import { hash } from 'node:crypto';
import { writtenIn, type WithEntries } from '#core/config/loaded-config';
import type { ServerConfig } from '#shared/config';
import { CONFIG_KEYS, KEY_NAMES, type ConfigKey } from '#shared/config-keys';
import { valueAt } from '#shared/json';
import type { ConnectionRecord } from './records';

/** Release 1 stored hashes of exactly these fields, in this order. A group lists its own after a colon. */
const FIRST_FIELDS = [
  ...['transport', 'command', 'args', 'env', 'cwd', 'sse_fallback', 'url', 'headers', 'ssl_verify'],
  ...['client_cert', 'client_key', 'auth', 'oauth:client_id,client_secret,scope,redirect_port,client_name'],
  ...['enabled', 'shared', 'protocol', 'timeout', 'connect_timeout', 'supports_parallel_tool_calls'],
  ...['keepalive_interval', 'lazy', 'idle_timeout_seconds', 'max_lifetime_seconds'],
  ...['tools:include,exclude,ask,resources,prompts', 'trust', 'on_tool_change'],
  'circuit_breaker:threshold,cooldown,count_errors',
  'sampling:enabled,model,allowed_models,max_tokens_cap,timeout,max_rpm,max_tool_rounds,max_tokens_per_day',
  'elicitation:enabled,timeout',
].map((field) => {
  const [name = field, inner] = field.split(':');
  return { name, inner: inner?.split(',') };
});

const FIRST_KEYS = FIRST_FIELDS.flatMap(({ name, inner }) => inner?.map((key) => `${name}.${key}`) ?? name);
const LATER_KEYS = KEY_NAMES.filter((key) => !FIRST_KEYS.includes(key)).toSorted();

function firstFieldsOf(config: ServerConfig): object {
  const fields = FIRST_FIELDS.map(({ name, inner }): [string, unknown] => {
    const value = valueAt(config, [name]);
    return [
      name,
      inner && value ? Object.fromEntries(inner.map((key) => [key, valueAt(value, [key])])) : value,
    ];
  });
  return Object.fromEntries(fields);
}

function isSet(config: ServerConfig, key: ConfigKey): boolean {
  if (key === 'scope') return !config.scope_inferred;
  const value = valueAt(config, key.split('.')) ?? null;
  if (value === null || value === CONFIG_KEYS[key].default) return false;
  return typeof value !== 'object' || Object.keys(value).length > 0;
}

/** Changes when the entry is edited. A key that Talaria gains counts only once it is set. */
export function fingerprint(entries: WithEntries, name: string): string {
  const config = writtenIn(entries, name);
  if (!config) return hash('sha256', 'null');
  const later = LATER_KEYS.filter((key) => isSet(config, key)).map((key) => [
    key,
    valueAt(config, key.split('.')),
  ]);
  return hash('sha256', [firstFieldsOf(config), ...later].map((part) => JSON.stringify(part)).join(''));
}

/** Notes these servers as they now stand, so that a later edit of one can be told. */
export function withAdded(
  { added }: ConnectionRecord,
  servers: string[],
  entries: WithEntries,
): Pick<ConnectionRecord, 'added'> {
  return {
    added: [...new Map([...added, ...servers.map((name) => [name, fingerprint(entries, name)] as const)])],
  };
}
