import type { Message } from './message';

// Field names are the config file's own keys, and times are in seconds.

export interface LocalEndpoint {
  transport: 'stdio';
  command: string;
  args: string[];
  env: Record<string, string>;
  /** `null` is the user's home. */
  cwd: string | null;
}

export interface TlsSettings {
  /** A string is the path of a CA file. */
  ssl_verify: boolean | string;
  client_cert: string | null;
  client_key: string | null;
}

export interface OAuthSettings {
  client_id: string | null;
  client_secret: string | null;
  scope: string | null;
  redirect_port: number;
  client_name: string | null;
}

export interface RemoteEndpoint extends TlsSettings {
  transport: 'http' | 'sse';
  /** The entry names no transport, so the older HTTP+SSE is tried when streamable HTTP is refused. */
  sse_fallback: boolean;
  url: string;
  headers: Record<string, string>;
  auth: 'oauth' | null;
  oauth: OAuthSettings;
}

export interface ToolPolicy {
  include: string[] | null;
  exclude: string[] | null;
  ask: string[] | null;
  resources: boolean;
  prompts: boolean;
}

export interface BreakerPolicy {
  threshold: number;
  cooldown: number;
  count_errors: boolean;
}

export interface SamplingPolicy {
  enabled: boolean;
  model: string | null;
  allowed_models: string[];
  max_tokens_cap: number;
  timeout: number;
  max_rpm: number;
  max_tool_rounds: number;
  max_tokens_per_day: number;
}

export interface ServerPolicy {
  enabled: boolean;
  shared: boolean;
  protocol: 'auto' | 'legacy' | 'stateless';
  timeout: number;
  connect_timeout: number;
  supports_parallel_tool_calls: boolean;
  keepalive_interval: number;
  lazy: boolean;
  idle_timeout_seconds: number | null;
  max_lifetime_seconds: number | null;
  tools: ToolPolicy;
  trust: 'full' | 'untrusted';
  on_tool_change: 'warn' | 'hold';
  circuit_breaker: BreakerPolicy;
  sampling: SamplingPolicy;
  elicitation: { enabled: boolean; timeout: number };
}

/** One entry of `mcp_servers`, with every default filled in. */
export type ServerConfig = (LocalEndpoint | RemoteEndpoint) & ServerPolicy;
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
}

export interface Problem extends Message {
  severity: 'error' | 'warning' | 'info';
  /** 1-based. */
  line: number;
  server: string | null;
  /** Dotted, within the server's entry. */
  key: string | null;
}

/** Which rule picked the config file. */
export type ConfigOrigin = 'flag' | 'hermes-home' | 'settings' | 'hermes' | 'talaria' | 'samples';

export interface ConfigLocation {
  path: string;
  origin: ConfigOrigin;
  /** Hermes's config, while Hermes is connected. Its `model`, and the `.env` and tokens beside it, stay in use. */
  hermesProfile?: string;
}

/** What `talaria check` prints: nothing expanded, and literal secrets redacted. */
export interface ConfigReport {
  servers: Record<string, ServerConfig>;
  problems: Problem[];
}
