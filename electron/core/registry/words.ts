const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}`;
const RUNS = new RegExp(String.raw`[[\p{L}\p{M}]&&[${UNSPACED}]]+|[[\p{L}\p{M}\p{N}]--[${UNSPACED}]]+`, 'gv');
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'v');
const ACCENTS = /[\u0300-\u036f]/g;
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;

/** Nearly every entry has these, so they tell none from another. */
const GENERIC = new Set(['mcp', 'server', 'servers']);

export const isTelling = (word: string): boolean => !GENERIC.has(word);

const runsOf = (text: string): string[] =>
  text.normalize('NFKD').replace(ACCENTS, '').normalize('NFC').match(RUNS) ?? [];

/** Text without spaces is cut into overlapping pairs, which finds a word of any length with no dictionary. */
function pairsOf(run: string): string[] {
  const characters = Array.from(run);
  return characters.length < 2
    ? characters
    : characters.slice(1).map((next, at) => `${characters[at]}${next}`);
}

/** Only letters and digits are left, so no word can be syntax in a query. */
export const wordsOf = (text: string): string[] =>
  runsOf(text).flatMap((run) => (IS_UNSPACED.test(run) ? pairsOf(run) : run.toLowerCase()));

/** The words, and what else should find them: "devtools" and "tools" in "ChromeDevTools", or a last character alone. */
export function termsOf(text: string): string[] {
  return runsOf(text).flatMap((run) => {
    if (IS_UNSPACED.test(run)) return [...pairsOf(run), ...Array.from(run).slice(-1)];
    const humps = Array.from(run.matchAll(HUMP), ({ index }) => run.slice(index));
    return [run, ...humps].map((term) => term.toLowerCase());
  });
}
