import { type Path, type Reading, Literal } from '#core/editing/yaml/reading';
import { isNothing, type Tree } from '#core/config/tree';

/** `null` removes the key. */
export interface KeyChange {
  path: Path;
  value: Reading;
}

/** A kind of config file that can be edited with its comments and layout left as they are. */
export interface EditableFormat {
  name: 'json' | 'toml' | 'yaml';
  /** Throws `UnreadableError`. */
  read: (text: string) => Reading;
  change: (text: string, change: KeyChange) => string;
}

export function readingOfTree(tree: Tree): Reading {
  if (tree.kind === 'list') return tree.items.map(readingOfTree);
  if (tree.kind === 'block')
    return new Map([...tree.fields].map(([key, { value }]) => [key, readingOfTree(value)]));
  if (isNothing(tree)) return null;
  return tree.bare ? new Literal(tree.text) : tree.text;
}
