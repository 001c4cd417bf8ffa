// Stored listings were written with this rule of five words: their `source` is a digest of an entry masked by it,
// and their pins lack the values that it takes for secrets. It is part of that format, so it never changes.
// It decides nothing that a user sees.
import type { ServerConfig } from '#shared/config';
import { FIVE_WORD_CREDENTIALS } from './scrub-patterns';
import { REDACTED, Scrubber } from './scrubber';

type Pair = [name: string, value: string];

export function isStoredAsSecret(name: string, value: string): boolean {
  if (value === '' || /\$\{(?:env:)?[A-Za-z_][\w.-]*\}/.test(value)) return false;
  if (!/token|key|secret|password|authorization|cookie/i.test(name)) return false;
  return value.length >= 8 || /(password|secret)$/i.test(name);
}

const named = (name: string, value: string): Pair => [name, value.replace(/^(Bearer|Basic|Token) +/i, '')];

const secretsAmong = (pairs: Pair[]): string[] =>
  pairs.filter((pair) => isStoredAsSecret(...pair)).map(([, value]) => value);

function inUrl(text: string): Pair[] {
  if (!text.includes('://')) return [];
  const [, password = ''] = /:\/\/[^\s/:]*:([^\s/]+)@/.exec(text) ?? [];
  const parameters = [...text.matchAll(/[?&]([\w.-]+)=([^&#\s]+)/g)];
  return [['password', password], ...parameters.map(([, name = '', value = '']): Pair => [name, value])];
}

function inPairs(pairs: Record<string, string>): Pair[] {
  return Object.entries(pairs).flatMap(([name, value]) => [named(name, value), ...inUrl(value)]);
}

function inArguments(args: string[]): Pair[] {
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

function replaceWhole(text: string, value: string): string {
  const [first = '', ...rest] = text.split(value);
  return rest.reduce((before, after) => {
    const isWhole = /^$|[\s=:]/.test(before.slice(-1)) && /^$|[@&#\s]/.test(after.slice(0, 1));
    return before + (isWhole ? REDACTED : value) + after;
  }, first);
}

function hider(pairs: Pair[]): (text: string) => string {
  const secrets = secretsAmong(pairs);
  return (text) => new Scrubber(FIVE_WORD_CREDENTIALS).scrub(secrets.reduce(replaceWhole, text));
}

function hidePairs(pairs: Record<string, string>): Record<string, string> {
  const hide = hider(inPairs(pairs));
  return Object.fromEntries(
    Object.entries(pairs).map(([name, value]) => [
      name,
      isStoredAsSecret(name, value) ? REDACTED : hide(value),
    ]),
  );
}

/** The values of an entry that stored pins lack. */
export function storedAsSecrets(config: ServerConfig): string[] {
  if (config.transport === 'stdio')
    return secretsAmong([...inPairs(config.env), ...inArguments(config.args)]);
  const clientSecret: Pair = ['secret', config.oauth.client_secret ?? ''];
  return secretsAmong([...inPairs(config.headers), ...inUrl(config.url), clientSecret]);
}

/** The entry that a listing's `source` is a digest of. A new value for a secret leaves it the same. */
export function maskedForStorage(written: ServerConfig): ServerConfig {
  if (written.transport === 'stdio') {
    const args = written.args.map(hider(inArguments(written.args)));
    return { ...written, args, env: hidePairs(written.env) };
  }
  const { client_secret: secret } = written.oauth;
  return {
    ...written,
    url: hider(inUrl(written.url))(written.url),
    headers: hidePairs(written.headers),
    oauth: { ...written.oauth, client_secret: secret && hider([['secret', secret]])(secret) },
  };
}
