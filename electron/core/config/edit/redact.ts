import { parseDocument, Scalar, visit } from 'yaml';
import { renderString } from './scalars';
import { YAML_OPTIONS } from './source';
import { applySplices, type Splice } from './splice';

/** `text` without `secret`, however it was quoted, escaped or folded, and still YAML if it was before. */
export function redact(text: string, secret: string, replacement: string): string {
  const splices: Splice[] = [];
  visit(parseDocument(text, YAML_OPTIONS), {
    Scalar(_key, { source, range, type }, ancestors) {
      if (!range || !source?.includes(secret)) return;
      const inFlow = ancestors.some((node) => 'flow' in node && node.flow === true);
      const [start, end] = range;
      const cleaned = source.replaceAll(secret, () => replacement);
      splices.push({
        start,
        end: start + text.slice(start, end).trimEnd().length,
        text: renderString(cleaned, inFlow, type ?? Scalar.PLAIN),
      });
    },
  });
  // What is left is in comments, or in a part that does not parse.
  return applySplices(text, splices).replaceAll(secret, () => replacement);
}
