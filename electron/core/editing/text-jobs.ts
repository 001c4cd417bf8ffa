import { outlineOf, problemsIn } from '#core/config/parse';
import { entryIn, writtenEntryIn } from './entry-view';
import { surveyOf } from './secrets/literal-secrets';
import { replaceSecrets } from './secrets/replace-secrets';
import { mergeTexts } from './yaml/merge';
import { planEdit } from './yaml/plan';
import { requireParses } from './yaml/validate';

/** What can be run `Aside`: each parses a whole config. The other thread finds them by their names. */
export const TEXT_JOBS: ((...input: never[]) => unknown)[] = [
  outlineOf,
  problemsIn,
  requireParses,
  planEdit,
  mergeTexts,
  entryIn,
  writtenEntryIn,
  surveyOf,
  replaceSecrets,
];
