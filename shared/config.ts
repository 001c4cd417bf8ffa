import type { KeyValues, SCOPES } from './config-keys';
import type { Message } from './message';

// Field names are the config file's own keys, and times are in seconds.

/** Who shares one instance of a server: everyone, the agents in one project, or nobody. */
export type Scope = (typeof SCOPES)[number];

/** A `cwd` of `null` is the instance's own folder. */
export interface LocalEndpoint extends KeyValues<'local'> {
  transport: 'stdio';
  command: string;
}

export interface RemoteEndpoint extends KeyValues<'remote'> {
  transport: 'http' | 'sse';
  /** The entry names no transport, so the older HTTP+SSE is tried when streamable HTTP is refused. */
  sse_fallback: boolean;
  /** The third item of a `client_cert` that is written as a list. */
  client_key_passphrase: string | null;
  url: string;
}

export type ToolFilter = Pick<KeyValues<'both'>['tools'], 'include' | 'exclude'>;

export interface ServerPolicy extends Omit<KeyValues<'both'>, 'transport'> {
  scope: Scope;
  tools: KeyValues<'both'>['tools'] & {
    /** The filter of the user's entry that a project's own replaces. A tool must pass both. */
    within?: ToolFilter;
  };
  /** The entry names no scope, which then follows from `shared` and `${workspaceFolder}`. */
  scope_inferred: boolean;
}

/** A string in `ssl_verify` is the path of a CA file. */
export type TlsSettings = Pick<
  RemoteEndpoint,
  'ssl_verify' | 'client_cert' | 'client_key' | 'client_key_passphrase'
>;
export type OAuthSettings = RemoteEndpoint['oauth'];
export type ToolPolicy = ServerPolicy['tools'];
export type BreakerPolicy = ServerPolicy['circuit_breaker'];
export type SamplingPolicy = ServerPolicy['sampling'];

/** One entry of `mcp_servers`, with every default filled in. */
export type ServerConfig = (LocalEndpoint | RemoteEndpoint) & ServerPolicy;

export const rulesOf = (config: ServerConfig): LocalEndpoint['sandbox'] =>
  config.transport === 'stdio' ? config.sandbox : null;

export type Transport = ServerConfig['transport'];

/** The top-level `tools.enabled` and `tools.disabled`, as written. */
export interface ToolsetLists {
  enabled: string[];
  disabled: string[];
}

/** Hermes's top-level `model`, the fallback for Talaria's own model setting. */
export interface ModelBlock {
  default: string | null;
  provider: string | null;
  base_url: string | null;
  api_key: string | null;
  api_mode: string | null;
}

export interface Problem extends Message {
  severity: 'error' | 'warning' | 'info';
  /** 1-based. */
  line: number;
  server: string | null;
  /** Dotted, within the server's entry. */
  key: string | null;
  /** The key holds a blank that a README left for the reader to fill in. */
  isPlaceholder?: true;
}

/** Which rule picked the config file. */
export type ConfigOrigin = 'flag' | 'hermes-home' | 'settings' | 'hermes' | 'talaria' | 'samples';

export interface ConfigLocation {
  path: string;
  origin: ConfigOrigin;
  /** The config of another program, whose servers this file has taken over. Its `model`, and the `.env` and tokens beside it, stay in use. */
  takenFrom?: string;
}

/** What `talaria check` prints: nothing expanded, and literal secrets redacted. */
export interface ConfigReport {
  servers: Record<string, ServerConfig>;
  problems: Problem[];
}
