import { choiceOf } from '#core/config/scalars';
import { splitWords } from '#core/config/shell-words';
import { isList, isObject, type JsonObject } from '#shared/json';
import { referenceTo } from '#shared/variable-names';
import { isContainer } from './command-kinds';
import type { Dialect } from './dialects';
import { plainOf, type ForeignEntry } from './foreign-entry';
import { textsIn } from './foreign-variables';
import { ARGS_KEYS, COMMAND_KEYS, ENV_KEYS, HEADER_KEYS, URL_KEYS } from './entry-shapes';

/** The keys that say where the server is. A value of the wrong shape is passed on, for validation to name. */
export function translateEndpoint(
  foreign: ForeignEntry,
  dialect: Dialect,
  passed: string[] = [],
): JsonObject {
  const type = choiceOf(foreign.text('type', 'transport', 'transportType', 'transport.type') ?? '');
  const hasUrl = URL_KEYS.some((key) => foreign.peek(key));
  const isLocal = !hasUrl || (type === 'stdio' && foreign.peek('command'));
  return isLocal ? translateLocal(foreign, passed) : translateRemote(foreign, type, dialect);
}

function translateLocal(foreign: ForeignEntry, passedByApp: string[]): JsonObject {
  const [command, ...leading] = commandWords(plainOf(foreign.take(...COMMAND_KEYS)));
  const args = plainOf(foreign.take(...ARGS_KEYS)) ?? [];
  const words = typeof args === 'string' && !args.startsWith('[') ? (splitWords(args) ?? args) : args;
  // Codex and Goose list the variables to pass on. Talaria passes on none unless the entry names them.
  const listed = foreign.texts('env_vars', 'env_keys') ?? [];
  const passed = [...passedByApp, ...listed, ...passedToContainer(textsIn([command, leading, words]))].map(
    (name) => [name, referenceTo(name)] as const,
  );
  return {
    command,
    args: isList(words) ? [...leading, ...words] : words,
    env: withPairs(plainOf(foreign.take(...ENV_KEYS)), passed),
    cwd: plainOf(foreign.take('cwd', 'transport.cwd')),
  };
}

/** `docker run -e NAME` takes the value from Docker's own environment. */
function passedToContainer(words: string[]): string[] {
  if (!words.some(isContainer)) return [];
  return words.flatMap(
    (word, at) =>
      /(?:^(?:-e|--env) | --env=| -e(?=[A-Z]))(\w+)$/.exec(`${words[at - 1] ?? ''} ${word}`)?.[1] ?? [],
  );
}

/** OpenCode's command is a list, and Cursor takes a whole line. A path with spaces stays whole. */
function commandWords(command: unknown): unknown[] {
  if (isList(command)) return command;
  const isLine = typeof command === 'string' && /^[^\s/\\$]+\s/.test(command);
  return (isLine && splitWords(command)) || [command];
}

function translateRemote(foreign: ForeignEntry, type: string, dialect: Dialect): JsonObject {
  const url = plainOf(foreign.take(...URL_KEYS));
  const bearer = foreign.text('bearer_token_env_var')?.replace(/.+/, '${$&}') ?? foreign.text('bearer_token');
  const named = plainOf(foreign.take('env_http_headers'));
  const extra = Object.entries(isObject(named) ? named : {}).map(([header, variable]): [string, string] => [
    header,
    `\${${String(variable)}}`,
  ]);
  if (bearer) extra.push(['Authorization', `Bearer ${bearer}`]);
  return {
    url,
    transport: transportOf(foreign, type, dialect, String(url)),
    headers: withPairs(plainOf(foreign.take(...HEADER_KEYS)), extra),
    ...translateOAuth(foreign),
  };
}

function transportOf(foreign: ForeignEntry, type: string, dialect: Dialect, url: string): string | undefined {
  if (foreign.peek('httpUrl')) return 'http';
  if (type !== '') return type === 'remote' ? undefined : type;
  // Newer Gemini releases try both, and an address that ends in /mcp is not SSE.
  return dialect.bareUrlIsSse && !/\/mcp\/?(\?|$)/.test(url) ? 'sse' : undefined;
}

function translateOAuth(foreign: ForeignEntry): JsonObject {
  if (foreign.text('oauth', 'oauth.enabled') === 'false') return {};
  const port = foreign.text('oauth.callbackPort');
  const oauth = {
    client_id: foreign.text('oauth.clientId', 'auth.CLIENT_ID'),
    client_secret: foreign.text('oauth.clientSecret', 'auth.CLIENT_SECRET'),
    scope: foreign.texts('oauth.scopes', 'oauth.scope', 'auth.scopes', 'scopes')?.join(' '),
    redirect_port: port && /^\d+$/.test(port) ? Number(port) : port,
    // Claude Code's clients are registered with this name, not with 127.0.0.1.
    redirect_host: port && 'localhost',
    redirect_uri: foreign.text('oauth.redirectUri'),
  };
  return foreign.peek('oauth') || Object.values(oauth).some(Boolean) ? { auth: 'oauth', oauth } : {};
}

function withPairs(written: unknown, extra: (readonly [string, string])[]): unknown {
  const own = written ?? {};
  return isObject(own) ? { ...Object.fromEntries(extra), ...own } : own;
}
