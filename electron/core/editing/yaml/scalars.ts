import { Scalar, Schema } from 'yaml';

// What either version of YAML takes for a null, a boolean, a number, a date or a merge.
const TYPED = [
  ...['yaml-1.1', 'core'].flatMap((schema) => new Schema({ schema }).tags.flatMap((tag) => tag.test ?? [])),
  /^(=|\d{4}-\d\d?-\d\d?[Tt \t].*)$/,
];
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/gu;
const SYNTAX = /^[\s?:,[\]{}#&*!|>'"%@`]|^(-$|-\s|---|\.\.\.)|:\s|\s#|[\s:]$/;
const FLOW_SYNTAX = /[,[\]{}?:]/;

export function looksTyped(text: string): boolean {
  return TYPED.some((pattern) => pattern.test(text));
}

function isPrintable(text: string): boolean {
  return text.search(UNPRINTABLE) < 0;
}

/** `text` on one line that reads back as this string, in `style` if that can hold it. */
export function renderString(text: string, inFlow: boolean, style: Scalar.Type = Scalar.PLAIN): string {
  if (isPrintable(text)) {
    if (style === Scalar.QUOTE_SINGLE) return `'${text.replaceAll("'", "''")}'`;
    const needsQuotes = looksTyped(text) || SYNTAX.test(text) || (inFlow && FLOW_SYNTAX.test(text));
    if (style !== Scalar.QUOTE_DOUBLE && !needsQuotes) return text;
  }
  return JSON.stringify(text).replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** `text` as a `|` or `>` scalar, if that style can hold it. */
export function renderBlockScalar(
  text: string,
  style: Scalar.Type,
): [header: string, ...lines: string[]] | null {
  const lines = text.replace(/\n$/, '').split('\n');
  const folded = style === Scalar.BLOCK_FOLDED;
  const fits = lines.every((line) => isPrintable(line) && /^\S/.test(line)) && !(folded && lines.length > 1);
  return fits ? [(folded ? '>' : '|') + (text.endsWith('\n') ? '' : '-'), ...lines] : null;
}
