import type {
  LocalEndpoint,
  Problem,
  RemoteEndpoint,
  Scope,
  ServerConfig,
  ServerPolicy,
} from '#shared/config';
import { CONFIG_KEYS, KEY_NAMES, type KeySpec, type KeyValue, type KeyValues } from '#shared/config-keys';
import { say } from '#shared/message';
import { isOfProject } from './built-in-variables';
import { checkKeys, checkSandboxIsRead, shownKey } from './entry-keys';
import { EntryValues, type Expand } from './entry-values';
import { checkOAuth } from './oauth-settings';
import { byLine, isError, Problems } from './problems';
import { isWebAddress } from './scalars';
import { fieldAt, textAt, treeOf, type Field } from './tree';
import { variablesIn } from './variables';

type NamedTransport = KeyValue<'transport'>;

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
  const variables = new Set<string>();
  const values = new EntryValues(value, problems, expand, (text) => {
    for (const variable of variablesIn(text)) variables.add(variable);
  });
  const { transport, ...policy } = values.all('both');
  const isRemote = fieldAt(value, 'url') && textAt(value, 'url')?.trim() !== '';
  checkSandboxIsRead(value, Boolean(isRemote), problems);
  const endpoint = (isRemote ? readRemote : readLocal)(values, transport, problems, line);
  const needsProject = [...variables].some(isOfProject);
  // Not a spread, with which V8 gives every config a hidden class of its own, some 5 KB.
  const config = Object.assign({}, endpoint, policy, scopeOf(policy, needsProject));
  checkScope(config, needsProject, values, problems);
  warnOfIgnoredKeys(config, values, problems);
  const error = byLine(problems.all).find(isError);
  return error ? { config: null, error, problems: problems.all } : { config, problems: problems.all };
}

/** The same for an entry that is in no file yet. */
export function readPlainEntry(name: string, entry: unknown, line = 1): EntryReading {
  return readEntry(name, { line, value: treeOf(entry, line) });
}

function readLocal(
  values: EntryValues,
  transport: NamedTransport,
  problems: Problems,
  entryLine: number,
): LocalEndpoint {
  const local = values.all('local');
  const command = local.command?.trim() ?? '';
  const field = values.field('command');
  if (transport === 'http' || transport === 'sse') {
    const line = values.field('transport')?.line ?? entryLine;
    problems.error(line, 'transport', say('config:entry.transportNeeds', { transport, key: 'url' }));
  } else if (!command && (!field || field.value.kind === 'text')) {
    problems.error(entryLine, 'command', say('config:entry.noEndpoint'));
  } else if (field?.value.kind === 'text') {
    checkCommand(field.value.text.trim(), field.line, problems);
  }
  return { transport: 'stdio', ...local, command };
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

function readRemote(
  values: EntryValues,
  transport: NamedTransport,
  problems: Problems,
  entryLine: number,
): RemoteEndpoint {
  if (transport === 'stdio' && !values.field('command')) {
    const line = values.field('transport')?.line ?? entryLine;
    problems.error(line, 'transport', say('config:entry.transportNeeds', { transport, key: 'command' }));
  }
  const remote = values.all('remote');
  const endpoint: RemoteEndpoint = {
    transport: transport === 'sse' ? 'sse' : 'http',
    sse_fallback: transport !== 'http' && transport !== 'sse',
    ...remote,
    url: remote.url ?? '',
    client_key_passphrase: values.passphrase(),
  };
  checkOAuth(endpoint.oauth, (key) => values.field(key)?.line ?? entryLine, problems);
  const { name, value, value_from } = endpoint.identity_header;
  const identity = values.field('identity_header.name') ?? values.field('identity_header.value');
  if (identity && (!name || (!value && value_from === 'static'))) {
    const other = `identity_header.${name ? 'value' : 'name'}`;
    problems.warn(identity.line, other, say('config:entry.incomplete', { key: 'identity_header', other }));
  }
  if (endpoint.client_key && !endpoint.client_cert) {
    const line = values.field('client_key')?.line ?? entryLine;
    problems.warn(line, 'client_key', say('config:entry.needs', { key: 'client_key', other: 'client_cert' }));
  }
  return endpoint;
}

function scopeOf(
  { scope, shared }: Pick<KeyValues<'both'>, 'scope' | 'shared'>,
  needsProject: boolean,
): Pick<ServerPolicy, 'scope' | 'scope_inferred'> {
  const ifShared: Scope = needsProject ? 'project' : 'machine';
  return { scope: scope ?? (shared ? ifShared : 'session'), scope_inferred: scope === null };
}

function checkScope(
  config: ServerConfig,
  needsProject: boolean,
  values: EntryValues,
  problems: Problems,
): void {
  const { scope } = config;
  const [named, shared, inherits] = [
    values.field('scope'),
    values.field('shared'),
    values.field('inherit_env'),
  ];
  if (named && needsProject && scope === 'machine')
    problems.error(named.line, 'scope', say('config:entry.machineHasNoProject'));
  if (shared && !config.shared && scope !== 'session')
    problems.warn(shared.line, 'shared', say('config:entry.scopeWins', { scope }));
  if (inherits && config.transport === 'stdio' && config.inherit_env && scope !== 'session')
    problems.warn(
      inherits.line,
      'inherit_env',
      say('config:entry.needs', { key: 'inherit_env', other: 'scope: session' }),
    );
}

function warnOfIgnoredKeys(config: ServerConfig, values: EntryValues, problems: Problems): void {
  const side = config.transport === 'stdio' ? 'local' : 'remote';
  for (const key of KEY_NAMES) {
    const field = values.field(key);
    if (!field || isEmpty(field) || key === 'sandbox') continue;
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
