import type { Launch } from '#shared/agents';
import type { EditEntry } from '#shared/edits';

/** How an app spells an entry. */
export interface EntryShape {
  stdio: (launch: Launch) => EditEntry;
  /** Missing where the app only launches commands. */
  http?: (url: string, headers: Record<string, string>) => EditEntry;
  /** What a new entry needs besides. */
  fresh?: (name: string) => EditEntry;
}

// Where apps keep each part of an endpoint. The first that an entry has is read.
// Cline's command line nests the endpoint under `transport`, and Zed once did under `command`.
export const URL_KEYS = ['httpUrl', 'url', 'serverUrl', 'uri', 'transport.url'];
export const COMMAND_KEYS = ['command.path', 'command', 'cmd', 'transport.command'];
export const ARGS_KEYS = ['command.args', 'args', 'transport.args'];
export const ENV_KEYS = ['command.env', 'env', 'envs', 'environment', 'transport.env'];
export const HEADER_KEYS = ['headers', 'http_headers', 'transport.headers'];

/** Every app's keys that say where a server is and how to sign in to it. The rest of an entry is the app's own rules. */
export const ENDPOINT_KEYS = new Set([
  ...[URL_KEYS, COMMAND_KEYS, ARGS_KEYS, ENV_KEYS, HEADER_KEYS].flat().map((key) => key.replace(/\..*/, '')),
  ...['type', 'transportType', 'cwd', 'env_vars', 'env_keys', 'env_http_headers'],
  ...['bearer_token', 'bearer_token_env_var', 'auth', 'oauth', 'scopes'],
]);

const unlessEmpty = (key: string, env: Launch['env']): EditEntry =>
  Object.keys(env).length > 0 ? { [key]: env } : {};

const stdio = ({ command, args, env }: Launch): EditEntry => ({ command, args, ...unlessEmpty('env', env) });

/** The bridge may have to start Talaria first, which takes longer than some apps wait by default. */
const START_SECONDS = 60;

export const SHAPES = {
  stdioOnly: { stdio },
  plain: { stdio, http: (url, headers) => ({ url, headers }) },
  typed: {
    stdio: (launch) => ({ type: 'stdio', ...stdio(launch) }),
    http: (url, headers) => ({ type: 'http', url, headers }),
  },
  codex: {
    stdio,
    http: (url, http_headers) => ({ url, http_headers }),
    fresh: () => ({ startup_timeout_sec: START_SECONDS }),
  },
  gemini: { stdio, http: (url, headers) => ({ type: 'http', url, headers }) },
  windsurf: { stdio, http: (serverUrl, headers) => ({ serverUrl, headers }) },
  cline: { stdio, http: (url, headers) => ({ type: 'streamableHttp', url, headers }) },
  opencode: {
    stdio: ({ command, args, env }) => ({
      type: 'local',
      command: [command, ...args],
      ...unlessEmpty('environment', env),
    }),
    http: (url, headers) => ({ type: 'remote', url, headers }),
    fresh: () => ({ enabled: true }),
  },
  goose: {
    stdio: ({ command, args, env }) => ({ type: 'stdio', cmd: command, args, ...unlessEmpty('envs', env) }),
    http: (uri, headers) => ({ type: 'streamable_http', uri, headers }),
    fresh: (name) => ({ name, description: '', enabled: true, timeout: 300 }),
  },
} satisfies Record<string, EntryShape>;
