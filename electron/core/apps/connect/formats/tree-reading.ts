import { Literal, type Reading } from '#core/editing/yaml/reading';
import { isNothing, type Tree } from '#core/config/tree';

export function readingOfTree(tree: Tree): Reading {
  if (tree.kind === 'list') return tree.items.map(readingOfTree);
  if (tree.kind === 'block')
    return new Map([...tree.fields].map(([key, { value }]) => [key, readingOfTree(value)]));
  if (isNothing(tree)) return null;
  return tree.bare ? new Literal(tree.text) : tree.text;
}
