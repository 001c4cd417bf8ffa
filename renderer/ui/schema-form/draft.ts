import { parseTree, type Node } from 'jsonc-parser';
import { exactJson } from '#shared/long-integers';
import { isJson } from '../json-text';
import type { Choice, Shape } from './shape';

/**
 * What the user has entered so far. A leaf is the text in its control, so a number keeps its digits;
 * a choice or a boolean is its JSON. `undefined` is a value that is left out.
 */
export type FormDraft = string | FormDraft[] | Map<string, FormDraft> | undefined;

/** Objects further in start folded: a schema that requires itself would otherwise unfold without end. */
const DEEPEST_UNFOLDED = 1;

/** A new value's draft: its default, or the least that it needs. */
export function startDraft(shape: Shape, required: boolean, depth = 0): FormDraft {
  // A number past 2^53 may have been rounded on its way here. Left out, the server applies the exact one.
  const rounded = Number.isInteger(shape.initial) && !Number.isSafeInteger(shape.initial);
  const initial = shape.initial === undefined || rounded ? null : readDraft(shape, exactJson(shape.initial));
  if (initial !== null) return initial;
  if (!required) return undefined;
  if (shape.kind === 'object' && depth <= DEEPEST_UNFOLDED)
    return new Map(
      shape.properties().map((part) => [part.name, startDraft(part.shape, part.required, depth + 1)]),
    );
  if (shape.kind === 'list' || shape.kind === 'choices') return [];
  return shape.kind === 'boolean' ? 'false' : undefined;
}

/**
 * The draft of a field that the user has emptied. Leaving out a field that has a default would bring the
 * default back, so it is sent empty wherever its schema allows that.
 */
export function emptiedDraft(shape: Shape, required: boolean): FormDraft {
  const hasDefault = shape.initial !== undefined;
  if (shape.kind === 'list' || shape.kind === 'choices') return required || hasDefault ? [] : undefined;
  const mayBeEmpty = shape.kind === 'text' && shape.minLength === 0 && shape.format === undefined;
  return hasDefault && mayBeEmpty && !required ? '' : undefined;
}

/** The draft that says the same as `json`, or `null` when the form cannot hold all of it. */
export function readDraft(shape: Shape, json: string): FormDraft | null {
  const tree = isJson(json) ? parseTree(json) : undefined;
  return tree ? fromNode(shape, tree, json) : null;
}

function fromNode(shape: Shape, node: Node, json: string): FormDraft | null {
  const source = (part: Node): string => json.slice(part.offset, part.offset + part.length);
  const chosen = (choices: Choice[], part: Node): string | null =>
    choices.find((choice) => choice.json === source(part))?.json ?? null;
  const items = (read: (item: Node) => FormDraft | null): FormDraft | null => {
    const drafts = (node.children ?? []).map(read);
    return node.type === 'array' && drafts.every((draft) => draft !== null) ? drafts : null;
  };

  switch (shape.kind) {
    case 'text':
      return node.type === 'string' ? String(node.value) : null;
    case 'number':
    case 'boolean':
      return node.type === shape.kind ? source(node) : null;
    case 'json':
      return source(node);
    case 'choice':
      return chosen(shape.choices, node);
    case 'choices':
      return items((item) => chosen(shape.choices, item));
    case 'list':
      return items((item) => fromNode(shape.item(), item, json));
    case 'object': {
      if (node.type !== 'object') return null;
      const properties = shape.properties();
      const draft = new Map<string, FormDraft>();
      for (const [key, value] of (node.children ?? []).map(({ children = [] }) => children)) {
        const property = properties.find(({ name }) => name === key?.value);
        const part = property && value ? fromNode(property.shape, value, json) : null;
        if (!property || part === null) return null;
        draft.set(property.name, part);
      }
      return draft;
    }
  }
}
