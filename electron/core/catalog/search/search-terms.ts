import { stemmer } from 'stemmer';
import { lazy } from '#shared/lazy';
import { SHORTHAND, SYNONYMS } from './search-vocabulary';

const STOP_WORDS = new Set(
  `a an and are as at be by can do does for from has have how i in into is it its me my of on or our that the their
  these this to us was we what when where which who why will with you your`.split(/\s+/),
);

const SYNONYM_STEMS = SYNONYMS.map((group) => group.split(' ').map(stemmer));

const WORD = /[\p{L}\p{N}]+/gu;
const HAN = /\p{Script=Han}/u;
const segmenter = lazy(() => new Intl.Segmenter('zh', { granularity: 'word' }));

/** Chinese has no spaces between its words. */
function segments(text: string): string[] {
  return Array.from(segmenter().segment(text), ({ segment }) => segment);
}

/** The stems of a text's words. `createIssue` and `create_issue` give both of theirs, and `GitHub` stays findable whole. */
export function termsOf(text: string): string[] {
  return (text.match(WORD) ?? [])
    .flatMap((word) => {
      if (HAN.test(word)) return segments(word);
      const parts = word.split(/(?<=\p{Ll})(?=\p{Lu})/u);
      return parts.length > 1 ? [word, ...parts] : parts;
    })
    .map((word) => word.toLowerCase())
    .filter((word) => !STOP_WORDS.has(word))
    .map(stemmer);
}

/** A query often names the very thing, or shortens it, and a description only its kind, in full. */
function asDescribed(word: string): string {
  if (/^https?:\/\/|\w\.(com|org|net|io|dev)\b/.test(word)) return 'url';
  if (/^#[a-z]/.test(word)) return `${word} channel`;
  const spelledOut = SHORTHAND.get(word.toLowerCase());
  if (spelledOut) return `${word} ${spelledOut}`;
  return /\.[a-z][a-z\d]{0,4}$/.test(word) ? `${word} file` : word;
}

export const queryTermsOf = (query: string): string[] => termsOf(query.replace(/[!-~]+/g, asDescribed));

export function synonymsOf(term: string): string[] {
  return SYNONYM_STEMS.filter((group) => group.includes(term)).flat();
}
