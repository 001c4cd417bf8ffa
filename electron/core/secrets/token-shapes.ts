import { creator as aws } from '@secretlint/secretlint-rule-aws';
import { creator as npm } from '@secretlint/secretlint-rule-npm';
import { creator as sendgrid } from '@secretlint/secretlint-rule-sendgrid';
import { creator as slack } from '@secretlint/secretlint-rule-slack';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';

export const SHORTEST_TOKEN = 20;
/** Nothing longer is given to secretlint, whose patterns were not written for floods. */
const LONGEST_TOKEN = 4096;

/** GitHub's and `sk-` tokens, and a JSON Web Token. */
const WELL_KNOWN = /^(?:(?:gh[pousr]_|github_pat_|sk-)[\w-]{16,}$|eyJ[\w-]{8,}\.[\w-]{8,}\.)/;
/** How most services now make a token: a short label, then a long random part. */
const LABELLED = /^[a-z]{2,10}(?:[_-][a-z]{2,10}){0,2}[_-]([A-Za-z\d]{32}[\w-]*)$/;
const TOKEN_CHARACTERS = /^[\w+/=.~%:-]+$/;
/** Where a run of letters and digits changes between digits, lower case and upper case, except to start a word. */
const CHANGE = /[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])|[A-Z]{2}(?=[a-z])/g;
const FEWEST_CHANGES = 5;
/** Random text changes at about every second character, and `camelCaseWords` at every fifth. */
const RANDOM_RATE = 0.24;

const NOWHERE = { line: 1, column: 0 };
const SOURCE: Omit<SecretLintSourceCode, 'content'> = {
  hasBOM: false,
  filePath: undefined,
  physicalFilePath: undefined,
  contentType: 'text',
  ext: '',
  getFilePath: () => undefined,
  getPhysicalFilePath: () => undefined,
  locationToRange: () => [0, 0],
  rangeToLocation: () => ({ start: NOWHERE, end: NOWHERE }),
  positionToIndex: () => 0,
  indexToPosition: () => NOWHERE,
};

/** secretlint's own runner is asynchronous and reads files. Its rules are neither, so they are called directly. */
function secretlintKnows(content: string): boolean {
  let isReported = false;
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => () => ({ message: '', messageId: '', data: undefined }),
    report: () => (isReported = true),
    ignore: () => undefined,
  };
  const rules = [
    aws.create(context, { enableIDScanRule: true }),
    ...[npm, sendgrid, slack].map((rule) => rule.create(context, {})),
  ];
  for (const rule of rules) void rule.file?.({ ...SOURCE, content });
  return isReported;
}

/** Whether one word is a token by its format alone, whatever it stands under. */
export function isKnownToken(word: string): boolean {
  if (word.length < SHORTEST_TOKEN || word.length > LONGEST_TOKEN) return false;
  if (WELL_KNOWN.test(word)) return true;
  const random = LABELLED.exec(word)?.[1];
  // Ids are labelled too, but are shorter, or in one letter case.
  if (random && /[A-Z]/.test(random) && /[a-z]/.test(random) && looksRandom(random)) return true;
  return /^[\w.-]+$/.test(word) && secretlintKnows(word);
}

export function isUuid(text: string): boolean {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);
}

/** Whether the text looks generated. Ids do too, and only their names tell them from tokens. */
export function looksRandom(text: string): boolean {
  if (text.length < SHORTEST_TOKEN || !TOKEN_CHARACTERS.test(text) || isUuid(text)) return false;
  if (/^(?:[a-z]{2,8}[_-]|0x)?(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{32,}$/i.test(text)) return true;
  const changes = text.match(CHANGE)?.length ?? 0;
  return changes >= FEWEST_CHANGES && changes >= text.replace(/[\W_]/g, '').length * RANDOM_RATE;
}
