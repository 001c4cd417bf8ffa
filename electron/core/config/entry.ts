import type { LocalEndpoint, Problem, RemoteEndpoint, ServerConfig, ServerPolicy } from '#shared/config';
import { CONFIG_KEYS, KEY_NAMES, type KeySpec } from '#shared/config-keys';
import { say } from '#shared/message';
import { checkKeys, shownKey } from './entry-keys';
import { EntryValues, type Expand } from './entry-values';
import { byLine, isError, Problems } from './problems';
import { isWebAddress } from './scalars';
import { fieldAt, textAt, treeOf, type Field } from './tree';

export type EntryReading = ({ config: ServerConfig } | { config: null; error: Problem }) & {
  problems: Problem[];
};

/** Validates one entry of `mcp_servers` and fills in its defaults. */
export function readEntry(name: string, { line, value, hides }: Field, expand?: Expand): EntryReading {
  const problems = new Problems(name);
  if (hides)
    problems.warn(line, null, say('config:entry.duplicate', { name: shownKey(name), ignored: hides.line }));
  if (value.kind !== 'block') {
    const key = value.kind === 'text' && isWebAddress(value.text) ? 'url' : 'command';
    const error = problems.error(line, key, say('config:entry.notABlock', { name: shownKey(name), key }));
    return { config: null, error, problems: problems.all };
  }
  checkKeys(value, problems);
  const values = new EntryValues(value, problems, expand);
  const isRemote = fieldAt(value, 'url') && textAt(value, 'url')?.trim() !== '';
  const endpoint = isRemote ? readRemote(values, problems, line) : readLocal(values, problems, line);
  const config = { ...endpoint, ...readPolicy(values) };
  warnOfIgnoredKeys(config, values, problems);
  const error = byLine(problems.all).find(isError);
  return error ? { config: null, error, problems: problems.all } : { config, problems: problems.all };
}

/** The same for an entry that is in no file yet. */
export function readPlainEntry(name: string, entry: unknown, line = 1): EntryReading {
  return readEntry(name, { line, value: treeOf(entry, line) });
}

function readLocal(values: EntryValues, problems: Problems, entryLine: number): LocalEndpoint {
  const command = values.text('command')?.trim() ?? '';
  const transport = values.choice('transport');
  const field = values.field('command');
  if (transport === 'http' || transport === 'sse') {
    const line = values.field('transport')?.line ?? entryLine;
    problems.error(line, 'transport', say('config:entry.transportNeeds', { transport, key: 'url' }));
  } else if (!command && (!field || field.value.kind === 'text')) {
    problems.error(entryLine, 'command', say('config:entry.noEndpoint'));
  } else if (field?.value.kind === 'text') {
    checkCommand(field.value.text.trim(), field.line, problems);
  }
  return {
    transport: 'stdio',
    command,
    args: values.arguments('args'),
    env: values.pairs('env'),
    cwd: values.text('cwd'),
  };
}

/** A path may hold spaces, so one that only seems to be followed by arguments is given the benefit of the doubt. */
function checkCommand(command: string, line: number, problems: Problems): void {
  if (isWebAddress(command)) {
    problems.error(line, 'command', say('config:entry.commandIsUrl'));
  } else if (/^[^\s/\\$]+\s/.test(command)) {
    problems.error(line, 'command', say('config:entry.commandLine'));
  } else if (/\s(--?\w|[/~@]|\.\/|[A-Z]:\\)|\.(exe|cmd)"?\s|^\S*\/bin\/[^\s/]+\s/i.test(command)) {
    problems.warn(line, 'command', say('config:entry.commandLine'));
  }
}

function readRemote(values: EntryValues, problems: Problems, entryLine: number): RemoteEndpoint {
  const transport = values.choice('transport');
  if (transport === 'stdio' && !values.field('command')) {
    const line = values.field('transport')?.line ?? entryLine;
    problems.error(line, 'transport', say('config:entry.transportNeeds', { transport, key: 'command' }));
  }
  const endpoint: RemoteEndpoint = {
    transport: transport === 'sse' ? 'sse' : 'http',
    sse_fallback: transport !== 'http' && transport !== 'sse',
    url: values.url('url') ?? '',
    headers: values.pairs('headers'),
    ssl_verify: values.flagOrPath('ssl_verify'),
    client_cert: values.text('client_cert'),
    client_key: values.text('client_key'),
    auth: values.choice('auth'),
    oauth: {
      client_id: values.text('oauth.client_id'),
      client_secret: values.text('oauth.client_secret'),
      scope: values.text('oauth.scope'),
      redirect_port: values.number('oauth.redirect_port'),
      client_name: values.text('oauth.client_name'),
    },
  };
  if (endpoint.client_key && !endpoint.client_cert) {
    const line = values.field('client_key')?.line ?? entryLine;
    problems.warn(line, 'client_key', say('config:entry.needs', { key: 'client_key', other: 'client_cert' }));
  }
  return endpoint;
}

function readPolicy(values: EntryValues): ServerPolicy {
  const unlessZero = (seconds: number | null): number | null => (seconds === 0 ? null : seconds);
  return {
    enabled: values.flag('enabled'),
    shared: values.flag('shared'),
    protocol: values.choice('protocol'),
    timeout: values.number('timeout'),
    connect_timeout: values.number('connect_timeout'),
    supports_parallel_tool_calls: values.flag('supports_parallel_tool_calls'),
    keepalive_interval: values.number('keepalive_interval'),
    lazy: values.flag('lazy'),
    idle_timeout_seconds: unlessZero(values.number('idle_timeout_seconds')),
    max_lifetime_seconds: unlessZero(values.number('max_lifetime_seconds')),
    tools: {
      include: values.names('tools.include'),
      exclude: values.names('tools.exclude'),
      ask: values.names('tools.ask'),
      resources: values.flag('tools.resources'),
      prompts: values.flag('tools.prompts'),
    },
    trust: values.choice('trust'),
    on_tool_change: values.choice('on_tool_change'),
    circuit_breaker: {
      threshold: values.number('circuit_breaker.threshold'),
      cooldown: values.number('circuit_breaker.cooldown'),
      count_errors: values.flag('circuit_breaker.count_errors'),
    },
    sampling: {
      enabled: values.flag('sampling.enabled'),
      model: values.text('sampling.model'),
      allowed_models: values.names('sampling.allowed_models') ?? [],
      max_tokens_cap: values.number('sampling.max_tokens_cap'),
      timeout: values.number('sampling.timeout'),
      max_rpm: values.number('sampling.max_rpm'),
      max_tool_rounds: values.number('sampling.max_tool_rounds'),
      max_tokens_per_day: values.number('sampling.max_tokens_per_day'),
    },
    elicitation: {
      enabled: values.flag('elicitation.enabled'),
      timeout: values.number('elicitation.timeout'),
    },
  };
}

function warnOfIgnoredKeys(config: ServerConfig, values: EntryValues, problems: Problems): void {
  const side = config.transport === 'stdio' ? 'local' : 'remote';
  for (const key of KEY_NAMES) {
    const field = values.field(key);
    if (!field || isEmpty(field)) continue;
    const { only = side }: KeySpec = CONFIG_KEYS[key];
    if (only !== side) {
      const reason = key === 'command' ? 'urlWins' : (`${only}Only` as const);
      problems.warn(field.line, key, say(`config:entry.${reason}`, { key }));
    }
  }
}

function isEmpty({ value }: Field): boolean {
  if (value.kind === 'text') return value.text === '';
  return (value.kind === 'list' ? value.items.length : value.fields.size) === 0;
}
