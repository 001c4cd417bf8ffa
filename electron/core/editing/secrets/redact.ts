import { Scalar, visit } from 'yaml';
import { replaceSecret } from '#core/config/secret-values';
import { parseYaml } from '#core/config/yaml-tree';
import { renderString } from '../yaml/scalars';
import { applySplices, type Splice } from '../yaml/splice';

/** A password such as `postgres` is also a server's name, a URL's scheme and part of a package's. */
const COULD_BE_A_WORD = /^(.{0,7}|[A-Za-z]{0,15})$/s;

/** Each secret, with what is to stand in its place. */
export type Redactions = [secret: string, replacement: string][];

/** Makes a text lose the secrets, however they were quoted, escaped or folded. YAML stays YAML. */
export function redactor(redactions: Redactions): (text: string) => string {
  // Longest first, so that a secret which holds another goes whole.
  const all = redactions.filter(([secret]) => secret !== '').sort(([a], [b]) => b.length - a.length);
  const words = all.filter(([secret]) => COULD_BE_A_WORD.test(secret));
  const distinct = all.filter(([secret]) => !COULD_BE_A_WORD.test(secret));
  const foundIn = (text: string, some: Redactions): Redactions =>
    some.filter(([secret]) => text.includes(secret));
  const anywhere = (text: string): string =>
    foundIn(text, distinct).reduce(
      (rest, [secret, replacement]) => rest.replaceAll(secret, () => replacement),
      text,
    );
  const inValue = (text: string): string =>
    foundIn(text, words).reduce(
      (rest, [secret, replacement]) => replaceSecret(rest, secret, replacement),
      anywhere(text),
    );

  return (text) => {
    const splices: Splice[] = [];
    for (const document of parseYaml(text).documents) {
      visit(document, {
        Scalar(role, { source = '', range, type }, ancestors) {
          const cleaned = role === 'key' ? anywhere(source) : inValue(source);
          if (!range || cleaned === source) return;
          const inFlow = ancestors.some((node) => 'flow' in node && node.flow === true);
          const [start, end] = range;
          splices.push({
            start,
            end: start + text.slice(start, end).trimEnd().length,
            text: renderString(cleaned, inFlow, type ?? Scalar.PLAIN),
          });
        },
      });
    }
    // What is left is in comments, or in a part that does not parse.
    return anywhere(applySplices(text, splices));
  };
}
