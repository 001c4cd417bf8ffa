import { SHORTEST_SECRET } from '#core/secrets/scrub-patterns';
import { isSecretName } from '#core/secrets/scrubber';
import type { ServerConfig } from '#shared/config';
import { hasVariable } from './variables';

export interface SecretValue {
  /** The key of the entry that holds it. */
  key: 'args' | 'env' | 'headers' | 'url' | 'oauth.client_secret';
  /** The variable, header, option or parameter that it stands under. */
  name: string;
  value: string;
}

type Candidate = Omit<SecretValue, 'key'>;

/** A short value under a name such as `MAX_TOKENS` is no secret, but a short password is. */
export function isSecret(name: string, value: string): boolean {
  if (value === '' || hasVariable(value) || !isSecretName(name)) return false;
  return value.length >= SHORTEST_SECRET || /(password|secret)$/i.test(name);
}

/** The values in an entry that stand under a secret's name. */
export function secretsIn(config: ServerConfig): SecretValue[] {
  const under = (key: SecretValue['key'], candidates: Candidate[]): SecretValue[] =>
    candidates.filter(({ name, value }) => isSecret(name, value)).map((found) => ({ key, ...found }));
  if (config.transport === 'stdio') {
    return [...under('env', inPairs(config.env)), ...under('args', inArguments(config.args))];
  }
  return [
    ...under('headers', inPairs(config.headers)),
    ...under('url', inUrl(config.url)),
    ...under('oauth.client_secret', [{ name: 'client_secret', value: config.oauth.client_secret ?? '' }]),
  ];
}

function named(name: string, value: string): Candidate {
  return { name, value: value.replace(/^(Bearer|Basic|Token) +/i, '') };
}

function inPairs(pairs: Record<string, string>): Candidate[] {
  return Object.entries(pairs).flatMap(([name, value]) => [named(name, value), ...inUrl(value)]);
}

/** `--token x`, `--token=x`, Docker's `TOKEN=x`, a header's `Authorization: x`, and URLs. */
function inArguments(args: string[]): Candidate[] {
  return args.flatMap((arg, index) => {
    const [, name, value] = /^(?:--env=|--header=)?-{0,2}(\w[\w.-]*)(?:=|:(?!\/\/) *)(.+)$/s.exec(arg) ?? [];
    const [, option] = /^--?(\w[\w-]*)$/.exec(args[index - 1] ?? '') ?? [];
    return [
      ...(name && value ? [named(name, value)] : []),
      ...(option && !arg.startsWith('-') ? [named(option, arg)] : []),
      ...inUrl(arg),
    ];
  });
}

function inUrl(text: string): Candidate[] {
  if (!text.includes('://')) return [];
  const [, password] = /:\/\/[^\s/:]*:([^\s/]+)@/.exec(text) ?? [];
  const parameters = [...text.matchAll(/[?&]([\w.-]+)=([^&#\s]+)/g)];
  return [
    ...(password ? [{ name: 'password', value: password }] : []),
    ...parameters.map(([, name = '', value = '']) => ({ name, value })),
  ];
}

/** Only where it stands as a whole value, so that a password such as `db` leaves `mongodb://` alone. */
export function replaceSecret(text: string, value: string, replacement: string): string {
  const [first = '', ...rest] = text.split(value);
  return rest.reduce((before, after) => {
    const isWhole = /^$|[\s=:]/.test(before.slice(-1)) && /^$|[@&#\s]/.test(after.slice(0, 1));
    return before + (isWhole ? replacement : value) + after;
  }, first);
}
