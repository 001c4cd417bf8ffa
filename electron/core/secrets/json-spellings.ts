// JSON has many spellings for one text. The scrubber searches for the usual ones, which costs a call nothing.
// Where time allows, a text is respelled and scrubbed again, which also finds the rest and credentials by their shape.

import { CUT } from './scrub-patterns';

const ESCAPE = /(\\u[\da-fA-F]{4})+|\\[\\/]/g;
const HALF_AN_ESCAPE = /(\\ud[89ab][\da-f]{2})?(\\(u[\da-f]{0,3})?)?…$/i;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** As JavaScript, Python, PHP and Go write it in a JSON string. */
export function inJson(secret: string): string[] {
  const plain = JSON.stringify(secret).slice(1, -1);
  const ascii = plain.replace(/[\u0080-\uffff]/g, escaped);
  return [plain, ascii, ascii.replaceAll('/', '\\/'), plain.replace(/[&<>]/g, escaped)];
}

/** A text may itself hold JSON, in which PHP, Go and Python escape characters that JavaScript leaves alone. */
export function scrubEscaped(text: string, scrub: (text: string) => string): string {
  const scrubbed = scrub(text);
  if (!scrubbed.includes('\\')) return scrubbed;
  const respelled = scrubbed
    .replace(ESCAPE, (escape) => JSON.stringify(JSON.parse(`"${escape}"`)).slice(1, -1))
    .replace(HALF_AN_ESCAPE, CUT);
  const again = scrub(respelled);
  return again === respelled ? scrubbed : again;
}
