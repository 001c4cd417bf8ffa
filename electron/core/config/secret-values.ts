import { secretsInValue, type FoundSecret, type MarkLookup } from '#core/secrets/judge';
import { isSecretName } from '#shared/secret-names';
import type { ServerConfig } from '#shared/config';
import { sameValueName, type ValueKey } from '#shared/secrets';

/** One value of an entry, which the user can mark by its name. */
export interface EntryValue {
  key: ValueKey;
  /** A variable, a header, an option, `url`, or `args.N` for an argument that follows no option. */
  name: string;
  text: string;
}

export type SecretValue = FoundSecret & Pick<EntryValue, 'key'>;

const RUNNER = /(?:^|[/\\])(?:npx|bunx|pnpx|uvx)(?:\.\w+)?$/i;
/** `--token=x`, Docker's `TOKEN=x`, and a header's `Authorization: x`. */
const ASSIGNMENT = /^(?:--env=|--header=)?(-{0,2})(\w[\w.-]*)(?:=(?!=)|(:)(?!\/\/) *)(.+)$/s;
const TAKES_A_PAIR = /^(?:e|env|H|header)$/;
/** A random token starts with a dash now and then. It is no option, which would be shorter and in lower case. */
const DASHED_TOKEN = /^-(?=.*[A-Z])\w[\w-]{15,}$/;

export function marksOf({ secret_values: secret, plain_values: plain }: ServerConfig): MarkLookup {
  return (name) => {
    if (secret.some((marked) => sameValueName(marked, name))) return true;
    return plain.some((marked) => sameValueName(marked, name)) ? false : undefined;
  };
}

function valuesInArguments(command: string, args: string[]): EntryValue[] {
  // What a runner fetches is never hidden, however it is spelt.
  const packageAt = RUNNER.test(command) ? args.findIndex((arg) => !/^(-y|--yes|-q|--quiet)$/.test(arg)) : -1;
  return args.flatMap((arg, at): EntryValue[] => {
    const before = /^--?(\w[\w-]*)$/.exec(args[at - 1] ?? '')?.[1];
    if (before && isSecretName(before) && DASHED_TOKEN.test(arg))
      return [{ key: 'args', name: before, text: arg }];
    if (/^--?[\w-]*$/.test(arg) || (at === packageAt && /^[\w@][\w@/.-]*$/.test(arg))) return [];
    const option = arg.startsWith('-') ? undefined : before;
    const [, dashes, name, colon, value] = ASSIGNMENT.exec(arg) ?? [];
    // Otherwise it is a command line or a connection string, which only starts with an assignment.
    const isOnePair = dashes || TAKES_A_PAIR.test(option ?? '') || (!option && (colon ?? !/[\s;]/.test(arg)));
    if (name && value && isOnePair && !isSecretName(option ?? ''))
      return [{ key: 'args', name, text: value }];
    return [{ key: 'args', name: option ?? `args.${at + 1}`, text: arg }];
  });
}

export function valuesOf(config: ServerConfig): EntryValue[] {
  const under = (key: ValueKey, pairs: Record<string, string>): EntryValue[] =>
    Object.entries(pairs).map(([name, text]) => ({ key, name, text }));
  if (config.transport === 'stdio')
    return [...under('env', config.env), ...valuesInArguments(config.command, config.args)];
  const {
    client_key_passphrase: passphrase,
    identity_header: { name, value },
  } = config;
  return [
    ...under('headers', config.headers),
    ...under('url', { url: config.url }),
    ...under('oauth.client_secret', { client_secret: config.oauth.client_secret ?? '' }),
    ...under('oauth.authorize_params', config.oauth.authorize_params),
    ...under('client_cert', passphrase ? { passphrase } : {}),
    ...under('identity_header.value', name && value ? { [name]: value } : {}),
  ];
}

export function secretsOfValue({ key, name, text }: EntryValue, marks: MarkLookup): SecretValue[] {
  return secretsInValue(name, text, marks).map((found) => ({
    ...found,
    key,
    name: found.name.replace(/^args\.\d+$/, 'token'),
  }));
}

/** The secrets that are written out in an entry. */
export function secretsIn(config: ServerConfig): SecretValue[] {
  const marks = marksOf(config);
  return valuesOf(config).flatMap((value) => secretsOfValue(value, marks));
}

/** A short or wordy secret only where it stands as a whole value, so that the password `db` leaves `mongodb://` alone. */
export function replaceSecret(text: string, value: string, replacement: string): string {
  if (value.length >= 16 && /[\d\s]/.test(value)) return text.replaceAll(value, () => replacement);
  const [first = '', ...rest] = text.split(value);
  return rest.reduce((before, after) => {
    const [last, next] = [before.slice(-1), after.slice(0, 1)];
    const isBetweenMarks = /^$|[\s=:"'{]$|:-$/.test(before.slice(-2)) && /^$|[@&#\s;,"'}\\]/.test(next);
    const isInAddress = last === '/' && (next === '@' || (value.length >= 16 && /^$|[/?:]/.test(next)));
    return before + (isBetweenMarks || isInAddress ? replacement : value) + after;
  }, first);
}
