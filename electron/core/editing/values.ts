import type { EditEntry, EditValue, Operation } from '#shared/edits';
import { fieldsOf, type Tree } from '#core/config/tree';
import { variablesIn } from '#core/config/variables';

type Change = (text: string) => string;

function valueOf(tree: Tree): EditValue {
  if (tree.kind === 'text') return tree.text;
  return tree.kind === 'list' ? tree.items.map(valueOf) : entryOf(tree);
}

/** A block as plain data, with every scalar as the text that was typed. */
export function entryOf(tree: Tree): EditEntry {
  return Object.fromEntries(fieldsOf(tree).map(([key, { value }]) => [key, valueOf(value)]));
}

function mapValue(value: EditValue, change: Change): EditValue {
  if (typeof value !== 'object') return typeof value === 'string' ? change(value) : value;
  return Array.isArray(value) ? value.map((item) => mapValue(item, change)) : mapEntry(value, change);
}

export function mapEntry(entry: EditEntry, change: Change): EditEntry {
  return Object.fromEntries(Object.entries(entry).map(([key, value]) => [key, mapValue(value, change)]));
}

/** `change` is also told which of the entry's keys the text stands under. */
export function mapOperation(operation: Operation, change: (text: string, key: string) => string): Operation {
  if (operation.op === 'add') {
    const pairs = Object.entries(operation.entry).map(([key, value]): [string, EditValue] => [
      key,
      mapValue(value, (text) => change(text, key)),
    ]);
    return { ...operation, entry: Object.fromEntries(pairs) };
  }
  if (!('path' in operation) || operation.op === 'unset') return operation;
  const changeHere: Change = (text) => change(text, operation.path[0] ?? '');
  return operation.op === 'set'
    ? { ...operation, value: mapValue(operation.value, changeHere) }
    : { ...operation, item: changeHere(operation.item) };
}

/** The name of each `${NAME}` anywhere in `data`. */
export function variablesOf(data: object): string[] {
  return variablesIn(JSON.stringify(data));
}
