export type KeySpec = (
  | { kind: 'flag'; default: boolean }
  | { kind: 'text'; default: null; secret?: true }
  | { kind: 'url'; default: null }
  /** A boolean, or the path of a file. */
  | { kind: 'flag-or-path'; default: boolean }
  | { kind: 'seconds' | 'integer'; default: number | null; min: number; max: number }
  | { kind: 'choice'; default: string | null; choices: readonly string[] }
  /** A list of texts. One text is a list of one. */
  | { kind: 'names'; default: null }
  /** A list of texts. One text is a JSON list or a shell line. */
  | { kind: 'arguments'; default: null }
  /** Texts by name. */
  | { kind: 'variables' | 'headers'; default: null }
) & { only?: 'local' | 'remote' };

/** Just under the longest wait that a timer can hold. */
const MAX_SECONDS = 2_000_000;

const ON = { kind: 'flag', default: true } as const;
const OFF = { kind: 'flag', default: false } as const;
const TEXT = { kind: 'text', default: null } as const;
const NAMES = { kind: 'names', default: null } as const;
const SECONDS = { kind: 'seconds', min: 0.001, max: MAX_SECONDS } as const;
/** 0 turns the limit off. */
const OPTIONAL_SECONDS = { ...SECONDS, min: 0, default: null } as const;
const COUNT = { kind: 'integer', min: 1, max: Number.MAX_SAFE_INTEGER } as const;

/** Every key of an entry of `mcp_servers`, dotted. Validation and defaults follow from this table. */
export const CONFIG_KEYS = {
  command: { ...TEXT, only: 'local' },
  args: { kind: 'arguments', default: null, only: 'local' },
  env: { kind: 'variables', default: null, only: 'local' },
  cwd: { ...TEXT, only: 'local' },
  url: { kind: 'url', default: null, only: 'remote' },
  headers: { kind: 'headers', default: null, only: 'remote' },
  transport: { kind: 'choice', default: null, choices: ['stdio', 'http', 'sse'] },
  protocol: { kind: 'choice', default: 'auto', choices: ['auto', 'legacy', 'stateless'] },
  ssl_verify: { kind: 'flag-or-path', default: true, only: 'remote' },
  client_cert: { ...TEXT, only: 'remote' },
  client_key: { ...TEXT, only: 'remote' },
  enabled: ON,
  shared: ON,
  timeout: { ...SECONDS, default: 120 },
  connect_timeout: { ...SECONDS, default: 60 },
  supports_parallel_tool_calls: OFF,
  keepalive_interval: { ...SECONDS, default: 180 },
  lazy: OFF,
  idle_timeout_seconds: OPTIONAL_SECONDS,
  max_lifetime_seconds: OPTIONAL_SECONDS,
  'tools.include': NAMES,
  'tools.exclude': NAMES,
  'tools.ask': NAMES,
  'tools.resources': ON,
  'tools.prompts': ON,
  trust: { kind: 'choice', default: 'full', choices: ['full', 'untrusted'] },
  on_tool_change: { kind: 'choice', default: 'warn', choices: ['warn', 'hold'] },
  'circuit_breaker.threshold': { ...COUNT, default: 3 },
  'circuit_breaker.cooldown': { ...SECONDS, min: 0, default: 60 },
  'circuit_breaker.count_errors': OFF,
  auth: { kind: 'choice', default: null, choices: ['oauth'], only: 'remote' },
  'oauth.client_id': { ...TEXT, only: 'remote' },
  'oauth.client_secret': { ...TEXT, secret: true, only: 'remote' },
  'oauth.scope': { ...TEXT, only: 'remote' },
  'oauth.redirect_port': { kind: 'integer', min: 0, max: 65_535, default: 0, only: 'remote' },
  'oauth.client_name': { ...TEXT, only: 'remote' },
  'sampling.enabled': ON,
  'sampling.model': TEXT,
  'sampling.allowed_models': NAMES,
  'sampling.max_tokens_cap': { ...COUNT, default: 4096 },
  'sampling.timeout': { ...SECONDS, default: 30 },
  'sampling.max_rpm': { ...COUNT, default: 10 },
  'sampling.max_tool_rounds': { ...COUNT, min: 0, default: 5 },
  'sampling.max_tokens_per_day': { ...COUNT, min: 0, default: 500_000 },
  'elicitation.enabled': ON,
  'elicitation.timeout': { ...SECONDS, default: 300 },
} as const satisfies Record<string, KeySpec>;

export type KeyTable = typeof CONFIG_KEYS;
export type ConfigKey = keyof KeyTable;
export type KeyOfKind<Kind extends KeySpec['kind']> = {
  [Key in ConfigKey]: KeyTable[Key]['kind'] extends Kind ? Key : never;
}[ConfigKey];

export function isConfigKey(key: string): key is ConfigKey {
  return Object.hasOwn(CONFIG_KEYS, key);
}

export const KEY_NAMES: readonly ConfigKey[] = Object.keys(CONFIG_KEYS).filter(isConfigKey);

/** Whether other keys stand under this one, as they do under `tools`. */
export function isKeyGroup(key: string): boolean {
  return KEY_NAMES.some((name) => name.startsWith(`${key}.`));
}
