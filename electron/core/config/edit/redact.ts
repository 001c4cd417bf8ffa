import { parseDocument, Scalar, visit } from 'yaml';
import { replaceSecret } from '../secret-values';
import { YAML_OPTIONS } from '../yaml-tree';
import { renderString } from './scalars';
import { applySplices, type Splice } from './splice';

/** A password such as `postgres` is also a server's name, a URL's scheme and part of a package's. */
const COULD_BE_A_WORD = /^(.{0,7}|[A-Za-z]{0,15})$/s;

/** `text` without `secret`, however it was quoted, escaped or folded, and still YAML if it was before. */
export function redact(text: string, secret: string, replacement: string): string {
  const isWord = COULD_BE_A_WORD.test(secret);
  const splices: Splice[] = [];
  visit(parseDocument(text, YAML_OPTIONS), {
    Scalar(role, { source, range, type }, ancestors) {
      if (!range || !source?.includes(secret) || (isWord && role === 'key')) return;
      const inFlow = ancestors.some((node) => 'flow' in node && node.flow === true);
      const [start, end] = range;
      const cleaned = isWord
        ? replaceSecret(source, secret, replacement)
        : source.replaceAll(secret, () => replacement);
      if (cleaned === source) return;
      splices.push({
        start,
        end: start + text.slice(start, end).trimEnd().length,
        text: renderString(cleaned, inFlow, type ?? Scalar.PLAIN),
      });
    },
  });
  const spliced = applySplices(text, splices);
  // What is left is in comments, or in a part that does not parse.
  return isWord ? spliced : spliced.replaceAll(secret, () => replacement);
}
