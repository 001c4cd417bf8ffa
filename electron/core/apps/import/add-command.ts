import { isWebAddress } from '#core/config/scalars';
import type { JsonObject } from '#shared/json';

/** The options of `claude`, `codex`, `gemini` and `hermes mcp add` that take a value, by what they set. */
const OPTIONS = new Map([
  ['-e', 'env'],
  ['--env', 'env'],
  ['-H', 'headers'],
  ['--header', 'headers'],
  ['-t', 'type'],
  ['--transport', 'type'],
  ['--type', 'type'],
  ['-s', 'scope'],
  ['--scope', 'scope'],
  ['--url', 'url'],
  ['--command', 'command'],
  ['--auth', 'auth'],
  ['--timeout', 'timeout'],
  ['--description', 'description'],
  ['--include-tools', 'includeTools'],
  ['--exclude-tools', 'excludeTools'],
  ['--bearer-token-env-var', 'bearer_token_env_var'],
  ['--client-id', 'clientId'],
  ['--callback-port', 'callbackPort'],
]);

export const ASSIGNMENT = /^[A-Za-z_]\w*=/;

/** Splits each text at its first `separator`. A name alone stands for the variable of that name. */
export function pairsOf(texts: string[], separator: '=' | ':'): Record<string, string> {
  const pairs = texts.map((text): [string, string] => {
    const [name = '', ...value] = text.split(separator);
    return [name.trim(), value.length > 0 ? value.join(separator).trim() : `\${${name}}`];
  });
  return Object.fromEntries(pairs);
}

/** Reads what follows `<app> mcp add`, into an entry in the other apps' spelling. */
export function readAddCommand(words: string[]): { name: string | undefined; entry: JsonObject } {
  const { options, operands } = splitOptions(words);
  const {
    env = [],
    headers = [],
    scope,
    includeTools,
    excludeTools,
    clientId,
    callbackPort,
    ...single
  } = options;
  const [name, ...rest] = operands;
  const [target, ...args] = [...(single.command ?? []), ...rest];
  const isRemote = target !== undefined && (isWebAddress(target) || /http|sse/.test(single.type?.[0] ?? ''));
  return {
    name,
    entry: {
      ...Object.fromEntries(Object.entries(single).map(([key, values]) => [key, values?.at(-1)])),
      ...(isRemote ? { url: target } : { command: target }),
      args,
      env: pairsOf(env, '='),
      headers: pairsOf(headers, ':'),
      includeTools: includeTools?.flatMap((names) => names.split(',')),
      excludeTools: excludeTools?.flatMap((names) => names.split(',')),
      oauth: (clientId ?? callbackPort) && { clientId: clientId?.[0], callbackPort: callbackPort?.[0] },
    },
  };
}

function splitOptions(words: string[]): { options: Partial<Record<string, string[]>>; operands: string[] } {
  const options: Partial<Record<string, string[]>> = {};
  const operands: string[] = [];
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [flag = '', ...attached] = word.split('=');
    const key = OPTIONS.get(flag);
    if (word === '--' || word === '--args') {
      operands.push(...rest.splice(0));
    } else if (key) {
      const values = (options[key] ??= []);
      values.push(attached.length > 0 ? attached.join('=') : (rest.shift() ?? ''));
      while (key === 'env' && ASSIGNMENT.test(rest[0] ?? '')) values.push(...rest.splice(0, 1));
    } else if (word.startsWith('-') && (operands.length < 2 || isWebAddress(operands[1] ?? ''))) {
      // Set under its own name, it is listed as left behind.
      options[flag] = ['true'];
    } else {
      operands.push(word);
    }
  }
  return { options, operands };
}
