import { isAlias, isMap, isScalar, isSeq, Scalar, type ParsedNode } from 'yaml';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { replaceSecret } from '#core/config/secret-values';
import { textOf } from '../yaml/reading';
import { SERVERS_KEY } from '#core/config/layout';
import { renderString } from '../yaml/scalars';
import { isMergeKey } from '../yaml/slots';
import { YamlSource, unlessUnsplicable } from '../yaml/source';
import { applySplices } from '../yaml/splice';

export interface Replacement {
  server: string;
  /** Dotted, within the server's entry. */
  key: string;
  value: string;
  reference: string;
}

/**
 * `text` with each secret replaced where it is written, which may be in an anchor that the entry only refers to.
 * An operation would override the value in the entry, and leave the secret in the anchor.
 */
export function replaceSecrets(text: string, replacements: Replacement[]): string {
  const source = unlessUnsplicable(() => new YamlSource(text));
  if (!source) throw new TalariaError('failed', say('editing:unsafe', { key: SERVERS_KEY }));
  const targets = new Map<ParsedNode, ParsedNode>(
    [...source.aliases].flatMap(([target, aliases]) => aliases.map((alias) => [alias, target])),
  );

  function scalarsAt(node: ParsedNode | null | undefined, path: string[]): Scalar.Parsed[] {
    if (!node) return [];
    if (isAlias(node)) return scalarsAt(targets.get(node), path);
    if (isScalar(node)) return path.length === 0 ? [node] : [];
    if (isSeq(node)) return node.items.flatMap((item) => scalarsAt(item, path));
    return (isMap(node) ? node.items : []).flatMap(({ key, value }) => {
      if (isMergeKey(key)) return scalarsAt(value, path);
      const leadsThere = path.length === 0 || textOf(source?.read(key) ?? null) === path[0];
      return leadsThere ? scalarsAt(value, path.slice(1)) : [];
    });
  }

  const changed = new Map<Scalar.Parsed, string>();
  for (const { server, key, value, reference } of replacements) {
    for (const scalar of scalarsAt(source.root, [SERVERS_KEY, server, ...key.split('.')])) {
      const replaced = replaceSecret(changed.get(scalar) ?? scalar.source, value, reference);
      if (replaced !== scalar.source) changed.set(scalar, replaced);
    }
  }
  const splices = [...changed].map(([{ range, type }, value]) => ({
    start: range[0],
    end: range[0] + text.slice(range[0], range[1]).trimEnd().length,
    // Rendered as for brackets, which is right outside them too.
    text: renderString(value, true, type ?? Scalar.PLAIN),
  }));
  return applySplices(text, splices);
}
