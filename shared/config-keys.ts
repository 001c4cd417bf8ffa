import type { SandboxRules } from './sandbox';

/** The sections of a server's Settings form, in order. */
export const FORM_GROUPS = [
  'server',
  'tools',
  'sandbox',
  'signIn',
  'registration',
  'quirks',
  'tls',
  'lifetime',
  'breaker',
  'requests',
  'marks',
] as const;
export type FormGroup = (typeof FORM_GROUPS)[number];

export const SCOPES = ['machine', 'project', 'session'] as const;

export const SIGN_IN_FLOWS = ['browser', 'device'] as const;
/** In the order in which a registration prefers them. */
export const CLIENT_AUTH_METHODS = ['none', 'client_secret_post', 'client_secret_basic'] as const;

export type KeySpec = (
  | { kind: 'flag'; default: boolean }
  | { kind: 'text'; default: null; secret?: true }
  | { kind: 'url'; default: null }
  /** A boolean, or the path of a file. */
  | { kind: 'flag-or-path'; default: boolean }
  | { kind: 'seconds' | 'integer'; default: number | null; min: number; max: number }
  | {
      kind: 'choice';
      default: string | null;
      choices: readonly string[];
      /** Other words, each with the choice that it means. */
      synonyms?: Readonly<Record<string, string | null>>;
      /** What any other word means, with a warning. Without this it is an error. */
      otherwise?: string | null;
    }
  /** A list of texts. One text is a list of one. */
  | { kind: 'names'; default: null; emptyIfUnset?: true }
  /** A list of texts. One text is a JSON list or a shell line. */
  | { kind: 'arguments'; default: null }
  /** Texts by name. */
  | { kind: 'variables' | 'headers'; default: null }
  /** A switch, or a block of a sandbox's lists. */
  | { kind: 'rules'; default: null }
) & {
  group: FormGroup;
  only?: 'local' | 'remote';
  /** A change needs a new connection. Any other key applies to the running one. */
  restarts?: true;
};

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

const LOCAL = { only: 'local', restarts: true } as const;
const REMOTE = { only: 'remote', restarts: true } as const;

/**
 * Every key of an entry of `mcp_servers`, dotted, in the order of the form. Its type, validation, default
 * and field all follow from its row; its label and help are in `keys.json`.
 */
export const CONFIG_KEYS = {
  command: { ...TEXT, ...LOCAL, group: 'server' },
  args: { kind: 'arguments', default: null, ...LOCAL, group: 'server' },
  env: { kind: 'variables', default: null, ...LOCAL, group: 'server' },
  cwd: { ...TEXT, ...LOCAL, group: 'server' },
  url: { kind: 'url', default: null, ...REMOTE, group: 'server' },
  headers: { kind: 'headers', default: null, ...REMOTE, group: 'server' },
  auth: {
    kind: 'choice',
    default: null,
    choices: ['oauth'],
    synonyms: { header: null, none: null },
    otherwise: null,
    ...REMOTE,
    group: 'server',
  },
  enabled: { ...ON, group: 'server' },
  scope: {
    kind: 'choice',
    default: null,
    choices: SCOPES,
    otherwise: 'session',
    restarts: true,
    group: 'server',
  },

  timeout: { ...SECONDS, default: 120, group: 'tools' },
  supports_parallel_tool_calls: { ...OFF, group: 'tools' },
  'tools.include': { ...NAMES, group: 'tools' },
  'tools.exclude': { ...NAMES, group: 'tools' },
  'tools.ask': { ...NAMES, group: 'tools' },
  'tools.resources': { ...ON, group: 'tools' },
  'tools.prompts': { ...ON, group: 'tools' },
  instructions: { ...ON, group: 'tools' },
  trust: {
    kind: 'choice',
    default: 'full',
    choices: ['full', 'untrusted'],
    otherwise: 'untrusted',
    group: 'tools',
  },
  on_tool_change: { kind: 'choice', default: 'warn', choices: ['warn', 'hold'], group: 'tools' },

  sandbox: { kind: 'rules', default: null, ...LOCAL, group: 'sandbox' },

  'oauth.client_id': { ...TEXT, ...REMOTE, group: 'signIn' },
  'oauth.client_secret': { ...TEXT, secret: true, ...REMOTE, group: 'signIn' },
  'oauth.scope': { ...TEXT, ...REMOTE, group: 'signIn' },
  'oauth.flow': {
    kind: 'choice',
    default: 'browser',
    choices: SIGN_IN_FLOWS,
    otherwise: 'browser',
    ...REMOTE,
    group: 'signIn',
  },
  'oauth.timeout': { ...SECONDS, default: 300, ...REMOTE, group: 'signIn' },
  'oauth.redirect_port': {
    kind: 'integer',
    min: 0,
    max: 65_535,
    default: 0,
    ...REMOTE,
    group: 'registration',
  },
  'oauth.redirect_host': { ...TEXT, ...REMOTE, group: 'registration' },
  'oauth.redirect_uri': { kind: 'url', default: null, ...REMOTE, group: 'registration' },
  'oauth.token_endpoint_auth_method': {
    kind: 'choice',
    default: null,
    choices: CLIENT_AUTH_METHODS,
    otherwise: null,
    ...REMOTE,
    group: 'quirks',
  },
  'oauth.client_name': { ...TEXT, ...REMOTE, group: 'registration' },
  'oauth.application_type': {
    kind: 'choice',
    default: 'native',
    choices: ['native', 'web'],
    otherwise: 'native',
    ...REMOTE,
    group: 'registration',
  },
  'oauth.client_metadata_url': { kind: 'url', default: null, ...REMOTE, group: 'registration' },
  'oauth.cimd': { ...ON, ...REMOTE, group: 'registration' },
  'oauth.user_agent': { ...TEXT, ...REMOTE, group: 'quirks' },
  'oauth.authorize_params': { kind: 'variables', default: null, ...REMOTE, group: 'quirks' },
  'oauth.omit_params': { ...NAMES, emptyIfUnset: true, ...REMOTE, group: 'quirks' },
  'oauth.issuer': { ...TEXT, ...REMOTE, group: 'quirks' },
  'oauth.assume_pkce': { ...OFF, ...REMOTE, group: 'quirks' },
  'oauth.trust_prm_resource': { ...OFF, ...REMOTE, group: 'quirks' },
  'identity_header.name': { ...TEXT, ...REMOTE, group: 'signIn' },
  'identity_header.value': { ...TEXT, ...REMOTE, group: 'signIn' },
  'identity_header.value_from': {
    kind: 'choice',
    default: 'static',
    choices: ['static', 'profile'],
    ...REMOTE,
    group: 'signIn',
  },

  ssl_verify: { kind: 'flag-or-path', default: true, ...REMOTE, group: 'tls' },
  client_cert: { ...TEXT, ...REMOTE, group: 'tls' },
  client_key: { ...TEXT, ...REMOTE, group: 'tls' },

  transport: {
    kind: 'choice',
    default: null,
    choices: ['stdio', 'http', 'sse'],
    restarts: true,
    group: 'lifetime',
  },
  protocol: {
    kind: 'choice',
    default: 'auto',
    choices: ['auto', 'legacy', 'stateless'],
    synonyms: { handshake: 'legacy', modern: 'stateless', '2026-07-28': 'stateless' },
    otherwise: 'auto',
    restarts: true,
    group: 'lifetime',
  },
  connect_timeout: { ...SECONDS, default: 60, group: 'lifetime' },
  keepalive_interval: { ...SECONDS, default: 180, group: 'lifetime' },
  lazy: { ...OFF, group: 'lifetime' },
  idle_timeout_seconds: { ...OPTIONAL_SECONDS, group: 'lifetime' },
  max_lifetime_seconds: { ...OPTIONAL_SECONDS, group: 'lifetime' },
  managed: { ...ON, ...LOCAL, group: 'lifetime' },
  inherit_env: { ...OFF, ...LOCAL, group: 'lifetime' },
  shared: { ...ON, group: 'lifetime' },
  listed: { ...ON, group: 'lifetime' },

  'circuit_breaker.threshold': { ...COUNT, default: 3, group: 'breaker' },
  'circuit_breaker.cooldown': { ...SECONDS, min: 0, default: 60, group: 'breaker' },
  'circuit_breaker.count_errors': { ...OFF, group: 'breaker' },

  // Both switches are announced as capabilities in the handshake.
  'sampling.enabled': { ...ON, restarts: true, group: 'requests' },
  'sampling.model': { ...TEXT, group: 'requests' },
  'sampling.allowed_models': { ...NAMES, emptyIfUnset: true, group: 'requests' },
  'sampling.max_tokens_cap': { ...COUNT, default: 4096, group: 'requests' },
  'sampling.timeout': { ...SECONDS, default: 30, group: 'requests' },
  'sampling.max_rpm': { ...COUNT, default: 10, group: 'requests' },
  'sampling.max_tool_rounds': { ...COUNT, min: 0, default: 5, group: 'requests' },
  'sampling.max_tokens_per_day': { ...COUNT, min: 0, default: 500_000, group: 'requests' },
  'elicitation.enabled': { ...ON, restarts: true, group: 'requests' },
  'elicitation.timeout': { ...SECONDS, default: 300, group: 'requests' },

  secret_values: { ...NAMES, emptyIfUnset: true, group: 'marks' },
  plain_values: { ...NAMES, emptyIfUnset: true, group: 'marks' },
} as const satisfies Record<string, KeySpec>;

/**
 * What else Hermes reads in an entry: another place for one of the keys above, or, with `null`, a setting that needs
 * nothing of Talaria. These are accepted and kept, and have no field in the form.
 */
export const OTHER_KEYS = new Map<string, ConfigKey | null>([
  ['lifecycle.idle_timeout_seconds', 'idle_timeout_seconds'],
  ['lifecycle.max_lifetime_seconds', 'max_lifetime_seconds'],
  // Talaria sends no probe, follows no redirect to another origin, and records every sampling request.
  ['skip_preflight', null],
  ['strict_redirect_headers', null],
  ['sampling.log_level', null],
]);

export type KeyTable = typeof CONFIG_KEYS;
export type ConfigKey = keyof KeyTable;
export type KeyOfKind<Kind extends KeySpec['kind']> = {
  [Key in ConfigKey]: KeyTable[Key]['kind'] extends Kind ? Key : never;
}[ConfigKey];

/** Which kind of server a key is for. */
export type ServerKind = 'local' | 'remote' | 'both';

type KeyOn<Wanted extends ServerKind> = {
  [Key in ConfigKey]: (KeyTable[Key] extends { only: infer Only } ? Only : 'both') extends Wanted
    ? Key
    : never;
}[ConfigKey];

type ValueOf<Spec extends KeySpec> = {
  flag: boolean;
  text: string | null;
  url: string | null;
  'flag-or-path': boolean | string;
  seconds: number | Extract<Spec['default'], null>;
  integer: number | Extract<Spec['default'], null>;
  choice: Spec extends { choices: readonly (infer Choice)[] } ? Choice | Spec['default'] : never;
  names: Spec extends { emptyIfUnset: true } ? string[] : string[] | null;
  arguments: string[];
  variables: Record<string, string>;
  headers: Record<string, string>;
  rules: SandboxRules | null;
}[Spec['kind']];

export type KeyValue<Key extends ConfigKey> = ValueOf<KeyTable[Key]>;

type Head<Key> = Key extends `${infer Parent}.${string}` ? Parent : Key;

/** The keys of one side with their values, nested as they are in the file. */
export type KeyValues<Wanted extends ServerKind> = {
  [Name in Head<KeyOn<Wanted>>]: Name extends ConfigKey
    ? KeyValue<Name>
    : { [Key in ConfigKey as Key extends `${Name}.${infer Child}` ? Child : never]: KeyValue<Key> };
};

export function isConfigKey(key: string): key is ConfigKey {
  return Object.hasOwn(CONFIG_KEYS, key);
}

export const KEY_NAMES: readonly ConfigKey[] = Object.keys(CONFIG_KEYS).filter(isConfigKey);

export const ACCEPTED_KEYS: readonly string[] = [...KEY_NAMES, ...OTHER_KEYS.keys()];

/** Whether other keys stand under this one, as they do under `tools`. */
export function isKeyGroup(key: string): boolean {
  return ACCEPTED_KEYS.some((name) => name.startsWith(`${key}.`));
}
