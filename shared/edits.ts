import { z } from 'zod';
import { isList, isObject } from './json';

export type EditValue = string | number | boolean | EditValue[] | { [key: string]: EditValue };

const DEEPEST_VALUE = 16;

function isEditValue(value: unknown, depth = 0): boolean {
  if (isList(value) || isObject(value)) {
    return depth < DEEPEST_VALUE && Object.values(value).every((item) => isEditValue(item, depth + 1));
  }
  return typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
}

// Checked in place, because `z.record` drops a key named `__proto__`.
const value = z.custom<EditValue>((input) => isEditValue(input));
const entry = z.custom<Record<string, EditValue>>((input) => isObject(input) && isEditValue(input));
const server = z.string().min(1);
/** Keys within a server's entry. A list, because a variable's or a header's name may hold dots. */
const path = z.array(z.string().min(1)).min(1).max(DEEPEST_VALUE);

export const operationSchema = z.discriminatedUnion('op', [
  z.object({ op: z.literal('add'), server, entry }),
  z.object({ op: z.literal('remove'), server }),
  z.object({ op: z.literal('rename'), server, to: server }),
  z.object({ op: z.literal('set'), server, path, value }),
  z.object({ op: z.literal('unset'), server, path }),
  z.object({ op: z.literal('add-item'), server, path, item: z.string() }),
  z.object({ op: z.literal('remove-item'), server, path, item: z.string() }),
]);
export type Operation = z.infer<typeof operationSchema>;

/** `base` is the version the edit was made against. Without it, the edit is to the file as it is now. */
export const editSchema = z.object({ base: z.string().optional(), operations: z.array(operationSchema) });
export type Edit = z.infer<typeof editSchema>;

export const textEditSchema = z.object({ base: z.string(), text: z.string() });
export type TextEdit = z.infer<typeof textEditSchema>;

export interface ConfigText {
  text: string;
  version: string;
}

export interface EditPreview {
  before: string;
  after: string;
}

export interface EditResult {
  /** `false` when the file already said so. */
  changed: boolean;
  version: string;
}

/** The file as it was before one change. */
export const savedVersionSchema = z.object({
  id: z.number().int(),
  time: z.number(),
  /** What replaced it. */
  cause: z.enum(['edit', 'text', 'restore', 'undo']),
  /** The servers and keys that an `edit` touched, such as `github.timeout`. */
  keys: z.array(z.string()),
  /** Whether `undo` has yet to walk back over this change. */
  undoable: z.boolean(),
});
export type SavedVersion = z.infer<typeof savedVersionSchema>;
