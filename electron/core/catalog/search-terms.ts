import { stemmer } from 'stemmer';

const STOP_WORDS = new Set(
  `a an and are as at be by can do does for from has have how i in into is it its me my of on or our that the their
  these this to us was we what when where which who why will with you your`.split(/\s+/),
);

/** Words that tools and people use for the same thing. Each stands in for the others, at a lower weight. */
const SYNONYMS = [
  'create add new make',
  'delete remove forget erase',
  'update edit change modify patch replace',
  'get read show retrieve fetch view load',
  'search find query look',
  'list show',
  'send post tell',
  'reply answer respond',
  'write save',
  'run execute exec',
  'directory folder',
  'record row',
  'field column',
  'repository repo',
  'pr pull',
  'issue bug ticket',
  'go navigate visit',
  'coordinates latitude longitude',
  'image picture screenshot',
  'memory remember recall',
].map((group) => group.split(' ').map(stemmer));

const WORD = /[\p{L}\p{N}]+/gu;
const HAN = /\p{Script=Han}/u;
let segmenter: Intl.Segmenter | undefined;

/** Chinese has no spaces between its words. */
function segments(text: string): string[] {
  segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' });
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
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

/** A query often names the very thing, and a description only its kind. */
function kindOf(word: string): string {
  if (/^https?:\/\/|\w\.(com|org|net|io|dev)\b/.test(word)) return 'url';
  return /\.[a-z][a-z\d]{0,4}$/.test(word) ? `${word} file` : word;
}

export const queryTermsOf = (query: string): string[] => termsOf(query.replace(/[!-~]+/g, kindOf));

export function synonymsOf(term: string): string[] {
  return SYNONYMS.filter((group) => group.includes(term)).flat();
}
