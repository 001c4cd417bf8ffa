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

/** A query often gives the very value, and a description only its kind. */
const KINDS_OF_VALUE: [RegExp, string][] = [
  [/(^|\s)#[a-z]/, 'channel'],
  [/(^|\s)#\d/, 'issue number'],
  [/\w\.[a-z][a-z\d]{0,4}(\s|$)/, 'file'],
  [/(^|\s)(~|\.{0,2})\/\w/, 'path'],
  [/\d\.\d+, ?-?\d+\.\d/, 'coordinates'],
  [/\d ?[x×] ?\d/, 'width height'],
  [/[a-z]:\d{2,5}\b/, 'port'],
];
const ADDRESS = /^https?:\/\/|\w\.(com|org|net|io|dev)\b/;

const spelledOut = (word: string): string =>
  ADDRESS.test(word) ? 'url' : `${word} ${SHORTHAND.get(word.toLowerCase()) ?? ''}`;

export function queryTermsOf(query: string): string[] {
  const plain = query.replace(/[!-~]+/g, (word) => spelledOut(word).trim());
  const kinds = KINDS_OF_VALUE.flatMap(([shape, kind]) => (shape.test(plain) ? kind : []));
  return termsOf([plain, ...kinds].join(' '));
}

export function synonymsOf(term: string): string[] {
  return SYNONYM_STEMS.filter((group) => group.includes(term)).flat();
}

/** Someone who asks a question wants a tool that reads. */
export const isQuestion = (query: string): boolean =>
  /^(what|which|who|where|when|why|how|is|are|did|does|any|has|have)\b|[?？吗]$/i.test(query.trim());
