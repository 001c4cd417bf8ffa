import { isList, isObject } from '#shared/json';

// A document as its author typed it: every scalar is text, and everything knows its line.
// YAML, JSON and TOML are all read into this, so one validator serves the config and import.

export interface Text {
  kind: 'text';
  line: number;
  text: string;
  /** Written without quotes, so `null` and `~` may mean "no value". */
  bare: boolean;
  /** Written without quotes over several lines, which YAML joins into one. */
  folded?: boolean;
}

export interface List {
  kind: 'list';
  line: number;
  items: Tree[];
}

export interface Block {
  kind: 'block';
  line: number;
  fields: Map<string, Field>;
}

export interface Field {
  /** The line of the key. */
  line: number;
  value: Tree;
  /** An earlier field with the same key, which this one hides. */
  hides?: Field;
}

export type Tree = Text | List | Block;

export function isNothing(tree: Tree): boolean {
  return tree.kind === 'text' && tree.bare && /^(|~|null|Null|NULL)$/.test(tree.text);
}

/** The field at `path`. A key with no value is the same as no key. */
export function fieldAt(tree: Tree | undefined, ...path: string[]): Field | undefined {
  let field: Field | undefined;
  for (const key of path) {
    field = tree?.kind === 'block' ? tree.fields.get(key) : undefined;
    tree = field?.value;
  }
  return field && !isNothing(field.value) ? field : undefined;
}

export function textAt(tree: Tree | undefined, ...path: string[]): string | undefined {
  const value = fieldAt(tree, ...path)?.value;
  return value?.kind === 'text' ? value.text : undefined;
}

/** The text, or the texts of the list, at `path`. */
export function textsAt(tree: Tree | undefined, ...path: string[]): string[] | undefined {
  const value = fieldAt(tree, ...path)?.value;
  if (!value || value.kind === 'block') return undefined;
  const items = value.kind === 'list' ? value.items : [value];
  return items.flatMap((item) => (item.kind === 'text' ? [item.text] : []));
}

/** The fields that have a value; none unless `tree` is a block. */
export function fieldsOf(tree: Tree | undefined): [string, Field][] {
  return tree?.kind === 'block' ? [...tree.fields].filter(([, { value }]) => !isNothing(value)) : [];
}

/** Of duplicate keys the later wins, and keeps the earlier one's place. */
export function setField({ fields }: Block, key: string, field: Field): void {
  const hides = fields.get(key);
  fields.set(key, hides ? { ...field, hides } : field);
}

/** For data that comes from no file, such as a form's. All of it stands on `line`. */
export function treeOf(data: unknown, line = 1): Tree {
  if (isList(data)) return { kind: 'list', line, items: data.map((item) => treeOf(item, line)) };
  if (data instanceof Date) return { kind: 'text', line, text: data.toISOString(), bare: true };
  if (isObject(data)) {
    const fields = Object.entries(data).map(([key, value]): [string, Field] => [
      key,
      { line, value: treeOf(value, line) },
    ]);
    return { kind: 'block', line, fields: new Map(fields) };
  }
  if (typeof data === 'string') return { kind: 'text', line, text: data, bare: false };
  const isScalar = typeof data === 'number' || typeof data === 'bigint' || typeof data === 'boolean';
  return { kind: 'text', line, text: isScalar ? String(data) : '', bare: true };
}

const sizes = new WeakMap<Tree, number>();

/** About how many characters `tree` takes with every alias written out, found without writing any out. */
export function expandedSize(tree: Tree): number {
  if (tree.kind === 'text') return tree.text.length + 1;
  let size = sizes.get(tree);
  if (size === undefined) {
    size =
      tree.kind === 'list'
        ? tree.items.reduce((sum, item) => sum + expandedSize(item), 1)
        : [...tree.fields].reduce((sum, [key, { value }]) => sum + key.length + expandedSize(value), 1);
    sizes.set(tree, size);
  }
  return size;
}
