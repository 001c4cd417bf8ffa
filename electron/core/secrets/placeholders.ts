import { isSecretName } from '#shared/secret-names';

const NOUN = '(?:key|token|secret|password|your)';
const STANDS_ALONE = String.raw`(?<![^\s=:/"'@])`;

const IN_ANY_CASE = [
  // An address whose every part is an example is replaced whole.
  String.raw`\b[a-z][\w+]{1,20}://(?:my)?user(?:name)?:(?:my)?pass(?:word)?@[^\s"']+`,
  String.raw`<\$?\p{L}[\p{L}\w .,'/|@:-]{0,100}>`,
  String.raw`${STANDS_ALONE}(?:\{\{ ?[\w-]{0,40}${NOUN}[\w-]{0,40} ?\}\}|[{[][\w -]{0,40}${NOUN}[\w -]{0,40}[}\]])`,
  String.raw`(?:[A-Z]:)?[/\\]?(?:(?:absolute|full)[/\\])?\bpath[/\\]to[/\\][^\s,"':]*`,
  String.raw`(?:[A-Z]:)?[/\\]{1,2}(?:Users|home)[/\\]{1,2}(?:user_?name|your[-_]?(?:user)?(?:name)?)(?![^/\\])[^\s,"':]*`,
  String.raw`\b(?:your[\w.-]{0,40}|you|user)@(?:example|company|domain|your[\w-]{0,40})\.com\b`,
  String.raw`[\w-]{0,40}(?<![A-Za-z\d])your(?:[-_ ][\w -]*\w|(?:api|access)?${NOUN}\b)`,
  String.raw`[\w-]{1,60}[-_]here$`,
  String.raw`\b(?:replace|change)[-_ ]?(?:me|this)$`,
  String.raw`${STANDS_ALONE}(?:[a-z]{2,10}[-_]){0,3}(?:x{4,}|\*{3,}|\.{3}|…)$`,
  String.raw`(?:你|您)的[\p{L}\w -]{1,40}`,
];
/** In lower case these are ordinary words, or a server's own templates. */
const IN_CAPITALS = [
  String.raw`${STANDS_ALONE}(?:\{\{ ?[A-Z][A-Z\d_]{2,60} ?\}\}|[{[](?!REDACTED)[A-Z][A-Z\d_ -]{2,60}[}\]])`,
  String.raw`(?<![\w-])(?:INSERT|REPLACE|ENTER|PASTE)_[A-Z_]{0,40}(?:KEY|TOKEN|SECRET|PASSWORD|URL|ID|PATH)(?![\w=])`,
];
const PATTERNS = [new RegExp(IN_ANY_CASE.join('|'), 'giu'), new RegExp(IN_CAPITALS.join('|'), 'g')];

/** What a README leaves for its reader to replace, such as `<TOKEN>`, `YOUR_API_KEY` or `/path/to/folder`. */
export function placeholdersIn(text: string): string[] {
  const found = new Set<string>();
  let rest = text.replace(/\$\{[^{}]*\}/g, '\n');
  for (const pattern of PATTERNS) {
    for (const [placeholder] of rest.matchAll(pattern)) found.add(placeholder);
    rest = rest.replace(pattern, '\n');
  }
  return [...found];
}

export function isPlaceholder(text: string): boolean {
  return placeholdersIn(text).length > 0;
}

export function asksForSecret(label: string, placeholder: string): boolean {
  if (placeholder.includes('://')) return true;
  return (
    !/^([A-Z]:)?[/\\]|path[/\\]to/i.test(placeholder) && (isSecretName(label) || isSecretName(placeholder))
  );
}
