/** What a name says about the value that stands under it. */
export type NameHint =
  /** A person chose it, so it may be short, or a plain word. */
  | 'password'
  /** A service issued it. */
  | 'credential'
  /** It may be a secret or only a label, as a session or a licence may. */
  | 'unclear'
  /** It is about something, as an id, a path or a limit is, however random it looks. */
  | 'description'
  | 'none';

/** Secret at the end of a longer word too, as in `PGPASSWORD`. */
export const PASSWORD_ENDINGS = 'password|passwd|passphrase|passcode|secret';
/** Secret only as whole words: `bypass` and `compat` are not. */
export const PASSWORD_WORDS = 'pass|pwd|pw|psw|pin|mnemonic';
export const CREDENTIAL_WORDS =
  'pat|jwt|auth|authorization|authentication|bearer|cookies?|credentials?|creds|sig|signature|psk';

const oneOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().replace(/\s+/g, '|')})$`);

const PASSWORD = oneOf(`.*(?:${PASSWORD_ENDINGS}) ${PASSWORD_WORDS} (?:db|ssh|user|admin)(?:pass|pwd)`);
const CREDENTIAL = oneOf(`.*token .*key ${CREDENTIAL_WORDS}`);
const UNCLEAR = oneOf('tokens keys secrets passwords session sessionid sid licen[cs]e salt pepper seed');
const DESCRIPTION = oneOf(`
  ids? uuid guid arn ref sha\\d* digest checksum fingerprint thumbprint commit revision version address
  accounts? tenants? projects? workspaces? orgs? organi[sz]ations? boards? folders? zones? channels?
  names? user username email label alias title prefix suffix pattern field column param header scopes?
  paths? files? filename filepath dir directory sock socket location store storage cache backend provider helper
  url uri endpoint host hostname server domain port region realm bucket issuer audience command cmd env var
  type kind mode method scheme format encoding algorithm strategy policy model
  limit capacity window budget count size length ttl timeout expiry expiration lifetime interval seconds ms
`);
/** A name that starts so is a limit or a switch: `MAX_TOKENS`, `--no-auth`. */
const SETTING = oneOf('max min num no use skip enable disable allow require');
const PUBLIC = oneOf('public pub publishable');
/** A key of these kinds finds something, and opens nothing. */
const FINDS = oneOf(`
  file object s3 project space issue cache idempotency sort partition range row foreign hot short page next
`);
/** A place in a list. After a service's name, as in `FACEBOOK_PAGE_TOKEN`, the same words name a credential. */
const CURSOR = /^(?:next|prev|previous|start)?(?:page|next|continuation|sync|progress)token$/;
/** After a secret's word, these say whose it is or how it is sent: `PASSWORD_USER`, `AUTH_HEADER`. */
const QUALIFIES = oneOf('user org account project workspace tenant server region model header');
const MAY_BE_SECRET = new RegExp(`${PASSWORD_ENDINGS}|${PASSWORD_WORDS}|${CREDENTIAL_WORDS}|token|key`, 'i');
/** Longer than any real name. Only the end of one is read. */
const LONGEST_NAME = 200;

function wordsOf(name: string): string[] {
  const spaced = name
    .slice(-LONGEST_NAME)
    .replace(/(?<=[a-z\d])(?=[A-Z][a-zA-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})/g, ' ');
  return spaced.toLowerCase().match(/s3\b|[a-z]+/g) ?? [];
}

function hintOfWord(word: string, before: string): NameHint {
  const [, start, noun] = /^(.*)(key|token)$/.exec(word) ?? [];
  const kind = start || before;
  if (noun && (PUBLIC.test(kind) || (noun === 'key' && FINDS.test(kind)))) return 'description';
  // A queue's routing key is a topic, but PagerDuty's opens incidents.
  if (noun === 'key' && kind === 'routing') return 'unclear';
  if (PASSWORD.test(word) || (word === 'phrase' && /^(pass|seed|recovery)$/.test(before))) return 'password';
  if (CREDENTIAL.test(word)) return 'credential';
  // Vault's `secret_id` and a `session_id` let their holder in, but AWS's `secret_id` is a name.
  if (UNCLEAR.test(word) || (word === 'id' && /^(secret|session)$/.test(before))) return 'unclear';
  return DESCRIPTION.test(word) ? 'description' : 'none';
}

/** The last word that says anything decides: `API_KEY_PROD` is a key, and `API_KEY_FILE` is a file. */
export function hintOf(name: string): NameHint {
  const words = wordsOf(name);
  if (words.length > 1 && SETTING.test(words[0] ?? '')) return 'none';
  if (CURSOR.test(words.join(''))) return 'description';
  const hints = words.map((word, at) => hintOfWord(word, words[at - 1] ?? ''));
  const hint = hints.findLast((found) => found !== 'none') ?? 'none';
  const earlier = hints.slice(0, -1).findLast((found) => found !== 'none');
  const isAfterSecret = earlier === 'password' || earlier === 'credential';
  return isAfterSecret && QUALIFIES.test(words.at(-1) ?? '') ? 'unclear' : hint;
}

/** Whether a value that stands under this name is taken for a secret. */
export function isSecretName(name: string): boolean {
  if (!MAY_BE_SECRET.test(name)) return false;
  const hint = hintOf(name);
  return hint === 'password' || hint === 'credential';
}
