import { shownKey } from '#core/config/entry-keys';
import { flagOf } from '#core/config/scalars';
import { fieldAt, fieldsOf, isNothing, type Field, type Tree } from '#core/config/tree';

/** Any other key that is `false` may turn off something that is on in Talaria. */
const OFF_BY_DEFAULT = /^(disabled?|trust|required|remote|debug|autoApprove|alwaysAllow|alwaysLoad)$/;

/** Another app's entry. It remembers which keys were taken, so that the rest can be listed as left behind. */
export class ForeignEntry {
  private readonly taken = new Set<string>();

  constructor(private readonly tree: Tree) {}

  peek(key: string): Tree | undefined {
    return fieldAt(this.tree, ...key.split('.'))?.value;
  }

  /** The first of these dotted keys that is set. */
  take(...keys: string[]): Tree | undefined {
    const key = keys.find((candidate) => this.peek(candidate));
    if (key === undefined) return undefined;
    this.taken.add(key);
    return this.peek(key);
  }

  text(...keys: string[]): string | undefined {
    const value = this.take(...keys.filter((key) => this.peek(key)?.kind === 'text'));
    return value?.kind === 'text' ? value.text : undefined;
  }

  /** One text counts as a list of one. */
  texts(...keys: string[]): string[] | undefined {
    const value = this.take(...keys.filter((key) => textsOf(this.peek(key))));
    return textsOf(value);
  }

  /** The keys that were not taken and do say something, with their lines. */
  leftBehind(tree = this.tree, prefix = ''): [string, number][] {
    return fieldsOf(tree).flatMap(([name, { line, value }]: [string, Field]): [string, number][] => {
      const key = prefix + name;
      if (this.taken.has(key) || saysNothing(name, value)) return [];
      const isPartlyTaken = [...this.taken].some((taken) => taken.startsWith(`${key}.`));
      return isPartlyTaken ? this.leftBehind(value, `${key}.`) : [[shownKey(key), line]];
    });
  }
}

function textsOf(tree: Tree | undefined): string[] | undefined {
  if (!tree || tree.kind === 'block') return undefined;
  const items = tree.kind === 'list' ? tree.items : [tree];
  return items.every((item) => item.kind === 'text') ? items.map(({ text }) => text) : undefined;
}

function saysNothing(key: string, tree: Tree): boolean {
  if (tree.kind === 'text')
    return tree.text === '' || (OFF_BY_DEFAULT.test(key) && flagOf(tree.text) === false);
  return (tree.kind === 'list' ? tree.items.length : tree.fields.size) === 0;
}

/** A tree as plain data in which every scalar is text. Keys and items with no value are dropped. */
export function plainOf(tree: Tree | undefined): unknown {
  if (tree?.kind === 'list') return tree.items.filter(hasValue).map(plainOf);
  if (tree?.kind !== 'block') return tree?.text;
  const fields = [...tree.fields].filter(([, { value }]) => hasValue(value));
  return Object.fromEntries(fields.map(([key, { value }]) => [key, plainOf(value)]));
}

function hasValue(tree: Tree): boolean {
  return !(tree.kind === 'text' && tree.text === '' && isNothing(tree));
}
