// Servers choose the text that these run on. To stay linear and off the stack, each repetition is over a
// single character class, and a long scan either always matches or stops where the next one could start.
// Names are checked by looking back from the `=` or `:` after them, which is far quicker to find.
import { CREDENTIAL_WORDS, PASSWORD_ENDINGS, PASSWORD_WORDS } from '#shared/secret-names';
import { isKnownToken, SHORTEST_TOKEN } from './token-shapes';

const SECRET_WORDS = 'token|key|secret|password|authorization|cookie';
export const SHORTEST_SECRET = 8;

/** `${VAR}` or `${env:VAR}`, which names a secret without holding it. */
export const REFERENCE = /\$\{(?:env:)?[A-Za-z_]\w*(?::-[^{}]*)?\}/g;

// In logs a word also starts after an escaped line break, a percent escape or a colour code.
const BEFORE_WORD = String.raw`^|\W|\\[nrt]|%[\dA-Fa-f]{2}|\[[\d;]{1,16}m`;
const ASSIGNMENT = '=(?<=(?:token|key|password|secret)=)';
// What follows “Bearer” in a sentence or in a WWW-Authenticate challenge explains a failure.
const NOT_A_TOKEN = String.raw`(?!tokens?(?:[\s,]|\.?$)|(?:realm|error|scope|resource_metadata)=\\?")`;

const word = (start: string): string => `${start}(?<=(?:${BEFORE_WORD})${start})`;
/** A quoted value, up to its closing quote or the end of the line. */
const quoted = (quote: string, shortest = 0): string =>
  String.raw`${quote}([^${quote}\r\n]{${shortest}}.*?)(?=(?<!\\)${quote}|$)`;
const member = (quote: string): string =>
  String.raw`${quote}:(?<=(?:${SECRET_WORDS})[\w-]{0,40}..) ?${quoted(quote, SHORTEST_SECRET)}`;

export interface CredentialPattern {
  /** Each match ends with one group, which is the credential. */
  pattern: RegExp;
  confirms?: (candidate: string) => boolean;
}

/** Stored listings depend on exactly these, so a new pattern belongs in `CREDENTIALS`. */
export const FIVE_WORD_CREDENTIALS: CredentialPattern[] = [
  new RegExp(String.raw`(${word('gh[pousr]_')}\w+|${word('github_pat_')}\w+|${word('sk-')}[\w-]+)`, 'g'),
  ...[
    String.raw`bearer[ \t]+${NOT_A_TOKEN}([^\s"',;\\]+)`,
    String.raw`authorization: ?(?:basic|token) ([^\s"',;\\]+)`,
    String.raw`${ASSIGNMENT}(?!\\")([^\s"'&,;]+)`,
    String.raw`${ASSIGNMENT}\\"(.*?)(?=\\"|$)`,
    ASSIGNMENT + quoted('"'),
    ASSIGNMENT + quoted("'"),
    member('"'),
    member("'"),
    String.raw`://(?:\$\{env:|(?!\$\{env:))[^\s:/"]*:(?!\d+[?#])([^\s/"]+)(?=@|…)`,
  ].map((source) => new RegExp(source, 'gim')),
].map((pattern) => ({ pattern }));

const OTHER_NAMES = `(?:${PASSWORD_ENDINGS}|(?<![a-z])(?:${PASSWORD_WORDS}|${CREDENTIAL_WORDS}))`;
// `pass=12` counts tests, `PWD=/home` is a folder, and `auth=required` explains a failure.
const OTHER_VALUE = String.raw`(?![/~]|[a-z]:\\|(?:required|disabled|enabled|bearer|oauth2)\b)([^\s"'&,;\\]{6}[^\s"'&,;]*)`;

export const CREDENTIALS: CredentialPattern[] = [
  ...FIVE_WORD_CREDENTIALS,
  { pattern: new RegExp(String.raw`[=:](?<=${OTHER_NAMES}(?:=|["']:))(?: ?["'])?${OTHER_VALUE}`, 'gi') },
  { pattern: /PRIVATE KEY-----(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)([A-Za-z\d+/=\s\\]+)/g },
  {
    pattern: new RegExp(String.raw`(?<![\w-])(\w[\w.-]{${SHORTEST_TOKEN - 2}}[\w.-]*[\w-])`, 'g'),
    confirms: isKnownToken,
  },
];

/** Whoever shortens a text before it is scrubbed ends it so. The scrubber then knows the start of a secret. */
export const CUT = '…';
