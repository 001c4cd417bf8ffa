import { LineCounter, parseAllDocuments } from 'yaml';
import { rememberingRecent } from './recently';

/** The one parse behind both reading and editing: every scalar as text, and duplicate keys kept. */
export const parseYaml = rememberingRecent((text) => {
  const lines = new LineCounter();
  const documents = parseAllDocuments(text, {
    schema: 'failsafe',
    resolveKnownTags: false,
    uniqueKeys: false,
    prettyErrors: false,
    keepSourceTokens: true,
    lineCounter: lines,
  });
  return { documents, lines };
});
