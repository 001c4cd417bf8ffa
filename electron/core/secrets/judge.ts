// The one judge of what is a secret. It goes by the user's marks, then by a value's name, then by its shape.
import { SHORTEST_SECRET } from './scrub-patterns';
import { hintOf, isSecretName } from '#shared/secret-names';
import { isKnownToken, isUuid, looksRandom } from './token-shapes';

/** Whether the user said that the value under a name is a secret. `undefined` leaves it to the judge. */
export type MarkLookup = (name: string) => boolean | undefined;

export interface FoundSecret {
  /** The variable, header, option or parameter that it stands under. */
  name: string;
  /** As it is spelt in the text that holds it. */
  value: string;
  /** It is one part of a URL. */
  inUrl?: true;
  /** It is what a `${NAME:-fallback}` falls back to, where no other variable can stand. */
  isFallback?: true;
}

const VARIABLE = /\$\{(?:\w+:)?(?:[A-Za-z_][\w.-]*|\/)(?::-[^{}]*)?\}/;
const FALLBACK = /\$\{(?:env:)?([A-Za-z_][\w.-]*):-([^{}]+)\}/g;
const SHELL_VARIABLE = /^(?:\$[({]|`|\$[A-Z_][A-Z\d_]*$|%\w+%$)/;
const SCHEME = /^(?:Bearer|Basic|Token) +(?=\S)/i;
const SWITCH = /^(?:true|false|yes|no|on|off|none|null|0|1|enabled|disabled|required|optional)$/i;
/** What stands under `AUTH` is as often a way to sign in. */
const WAY_TO_SIGN_IN =
  /^(?:oauth2?|api[_-]?key|password|default|anonymous|interactive|browser|kerberos|external|(?:service|managed|client|device|azure)[_-]?(?:account|identity|credentials|principal|code|cli))$/i;
const ROOTED_PATH = /^(?:~|\.{1,2}|[A-Za-z]:|\\)?[/\\][^+=]*$/;
const FILE_NAME =
  /^[\w ./\\-]+\.(?:json|ya?ml|toml|txt|csv|md|pdf|pem|key|crt|p8|p12|pfx|env|db|[cm]?[jt]s|py)$/i;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/;

/** `name=`, `"name":` or `name: `, and `--name ` in a command line. */
const LABEL = /(?<![\w.-])(?:(--[\w-]{1,80}) +(?!-)|([\w.-]{1,80})(?: ?= ?(?!=)|\\?["'] ?: {0,8}|: +))/g;
const QUOTED = String.raw`\\"(.*?)(?:\\"|$)|"(.*?)(?:(?<!\\)"|$)|'([^']*)'?`;
const VALUE = new RegExp(String.raw`${QUOTED}|((?:(?:Bearer|Basic|Token) )?[^\s"';{[][^\s"';]*)`, 'isy');
/** In `Server=db;Password=two words;`, only a semicolon ends a value. */
const CONNECTION_STRING = /^[\w ]+=[^;]*;\s*[\w ]+=/;
const CONNECTION_VALUE = new RegExp(String.raw`${QUOTED}|\{([^}]*)\}?|([^;]+)`, 'sy');
/** Oracle's `user/password@host:1521` and Go's `user:password@tcp(host)`. */
const LOGIN = /^[\w.-]+[:/](?!\/\/)(\S+)@(?:tcp\(|unix\(|\/\/|[\w.-]+:\d{2,5}(?:[/:]|$))/;
/** A value within a value within a value is as deep as real entries go. */
const DEEPEST = 3;

export function isPath(value: string): boolean {
  // Base64 starts with a slash now and then.
  return (
    FILE_NAME.test(value) ||
    (ROOTED_PATH.test(value) && !(/^\/[A-Za-z\d/]+$/.test(value) && looksRandom(value)))
  );
}

/** Whether the name makes this value a secret. A path or an address says where a secret is, and is not one. */
export function isSecretByName(name: string, value: string): boolean {
  if (value === '' || !isSecretName(name) || VARIABLE.test(value) || SWITCH.test(value)) return false;
  if (hintOf(name) === 'password') return !(isPath(value) && /.[/\\]/.test(value));
  const isAddress =
    /^https?:\/\/[^\s@?#]*$/.test(value) && secretsInUrls(value, () => undefined).length === 0;
  return value.length >= SHORTEST_SECRET && !isPath(value) && !isAddress && !WAY_TO_SIGN_IN.test(value);
}

/** Whether all of `value` is a secret. */
export function isSecret(name: string, value: string): boolean {
  if (isSecretByName(name, value)) return true;
  if (value.length < SHORTEST_SECRET || VARIABLE.test(value)) return false;
  if (isKnownToken(value) || (value.startsWith('-----') && PRIVATE_KEY.test(value))) return true;
  if (value.includes('://') || isPath(value)) return false;
  const hint = hintOf(name);
  if (hint === 'unclear' && /^(?=.*\d)(?=.*[a-z])\S{16,}$/i.test(value)) return true;
  return hint !== 'description' && looksRandom(value);
}

/** The secrets in a value: all of it, or parts of a URL, a connection string, JSON or a command line. */
export function secretsInValue(name: string, text: string, marks: MarkLookup, depth = 0): FoundSecret[] {
  const mark = marks(name);
  if (mark === false || text === '') return [];
  const value = text.replace(SCHEME, '');
  const isBearer = /^Bearer \S{8,}$/i.test(text);
  if (((mark || isBearer) && !VARIABLE.test(value)) || isSecret(name, value)) return [{ name, value }];
  if (depth === DEEPEST) return [];

  const password =
    LOGIN.exec(text)?.[1] ?? (/^(u|user)$/.test(name) ? /^[^\s:]+:(\S{8,})$/.exec(text)?.[1] : '');
  const found = [
    ...(password ? secretsInValue('password', password, marks, DEEPEST) : []),
    ...secretsInUrls(text, marks),
    ...secretsInFallbacks(name, text),
    ...secretsInPairs(text.replace(/:\/\/[^\s"';]*/g, ' '), marks, depth + 1),
  ];
  const unnamed = (text.match(/[\w.-]{20,}/g) ?? []).filter(
    (word) => found.length === 0 && word !== text && isKnownToken(word),
  );
  return [...found, ...unnamed.map((word) => ({ name, value: word }))];
}

function secretsInFallbacks(name: string, text: string): FoundSecret[] {
  return [...text.matchAll(FALLBACK)].flatMap(([, variable = '', value = '']) =>
    isSecret(variable, value) || isSecret(name, value) ? [{ name, value, isFallback: true }] : [],
  );
}

function secretsInPairs(text: string, marks: MarkLookup, depth: number): FoundSecret[] {
  const found: FoundSecret[] = [];
  const labels = new RegExp(LABEL);
  const values = new RegExp(CONNECTION_STRING.test(text) ? CONNECTION_VALUE : VALUE);
  for (let label; (label = labels.exec(text));) {
    values.lastIndex = labels.lastIndex;
    const match = values.exec(text);
    if (!match) continue;
    labels.lastIndex = values.lastIndex;
    const name = (label[1] ?? label[2] ?? '').replace(/^-+/, '');
    // A number or a switch in JSON runs on into the next member.
    const value = match
      .slice(1)
      .join('')
      .replace(label[0].includes('"') && match[4] ? /[,}\]].*/s : /^$/, '');
    if (!SHELL_VARIABLE.test(value)) found.push(...secretsInValue(name, value, marks, depth));
  }
  return found;
}

function secretsInUrls(text: string, marks: MarkLookup): FoundSecret[] {
  const candidates = [...text.matchAll(/:\/\/([^\s/]*)([^\s"'?#;]*)([?#][^\s"']*)?/g)].flatMap(
    ([, authority = '', path = '', query = '']) => {
      const login = authority.slice(0, Math.max(0, authority.lastIndexOf('@')));
      // The colon in `${env:USER}` does not end the user's name.
      const [, user = '', password = ''] = /^((?:\$\{[^{}]*\})?[^:]*):?(.*)$/s.exec(login) ?? [];
      const parameters = [...query.matchAll(/[?&#]([\w.-]+)=([^&#]+)/g)];
      return [
        ...secretsInValue('password', password, marks, DEEPEST),
        ...[user, ...tokensInPath(authority, path)].flatMap((part) =>
          isUuid(part) && marks('token') !== false
            ? { name: 'token', value: part }
            : unnamedToken(part, marks),
        ),
        ...parameters.flatMap(([, name = '', value = '']) => secretsInValue(name, value, marks, DEEPEST)),
      ];
    },
  );
  return candidates.map((secret) => ({ ...secret, inUrl: true }));
}

function unnamedToken(value: string, marks: MarkLookup): FoundSecret[] {
  return marks('token') !== false && isSecret('', value) ? [{ name: 'token', value }] : [];
}

/** The segments that could be tokens. The one before a segment names it, as in `/projects/ID`. */
function tokensInPath(host: string, path: string): string[] {
  const segments = path.split('/');
  return segments.filter((_, at) => {
    const before = segments[at - 1] ?? '';
    // A sign-in address starts with its tenant.
    if (at === 1 && host.startsWith('login.')) return false;
    return (
      !/^(d|blob|tree|raw|archive)$/.test(before) &&
      (/^servers?$/.test(before) || hintOf(before) !== 'description')
    );
  });
}
