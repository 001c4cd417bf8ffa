import type { ConfigKey } from '#shared/config-keys';

export const GROUPS = ['server', 'tools', 'signIn', 'tls', 'lifetime', 'breaker', 'requests'] as const;
export type Group = (typeof GROUPS)[number];

/** The rest start folded. */
export const EVERYDAY_GROUPS: readonly Group[] = ['server', 'tools'];

/** In the order of the form. A key that is added to the config does not compile until it has a place here. */
export const GROUP_OF: Record<ConfigKey, Group> = {
  command: 'server',
  args: 'server',
  env: 'server',
  cwd: 'server',
  url: 'server',
  headers: 'server',
  auth: 'server',
  enabled: 'server',
  shared: 'server',
  timeout: 'tools',
  supports_parallel_tool_calls: 'tools',
  'tools.include': 'tools',
  'tools.exclude': 'tools',
  'tools.ask': 'tools',
  'tools.resources': 'tools',
  'tools.prompts': 'tools',
  trust: 'tools',
  on_tool_change: 'tools',
  'oauth.client_id': 'signIn',
  'oauth.client_secret': 'signIn',
  'oauth.scope': 'signIn',
  'oauth.redirect_port': 'signIn',
  'oauth.client_name': 'signIn',
  ssl_verify: 'tls',
  client_cert: 'tls',
  client_key: 'tls',
  transport: 'lifetime',
  protocol: 'lifetime',
  connect_timeout: 'lifetime',
  keepalive_interval: 'lifetime',
  lazy: 'lifetime',
  idle_timeout_seconds: 'lifetime',
  max_lifetime_seconds: 'lifetime',
  'circuit_breaker.threshold': 'breaker',
  'circuit_breaker.cooldown': 'breaker',
  'circuit_breaker.count_errors': 'breaker',
  'sampling.enabled': 'requests',
  'sampling.model': 'requests',
  'sampling.allowed_models': 'requests',
  'sampling.max_tokens_cap': 'requests',
  'sampling.timeout': 'requests',
  'sampling.max_rpm': 'requests',
  'sampling.max_tool_rounds': 'requests',
  'sampling.max_tokens_per_day': 'requests',
  'elicitation.enabled': 'requests',
  'elicitation.timeout': 'requests',
};
