import { z } from 'zod';
import type { Problem, ServerConfig } from './config';
import type { ConfigKey } from './config-keys';
import { isList, isObject } from './json';
import type { Message } from './message';
import { secretPlaceSchema, typedSecretSchema } from './secrets';
import type { KeptSecret, NoKeychain, VariableUse } from './secrets';

export type EditValue = string | number | boolean | EditValue[] | { [key: string]: EditValue };
export type EditEntry = Record<string, EditValue>;

const DEEPEST_VALUE = 16;

function isEditValue(value: unknown, depth = 0): boolean {
  if (isList(value) || isObject(value)) {
    return depth < DEEPEST_VALUE && Object.values(value).every((item) => isEditValue(item, depth + 1));
  }
  return typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
}

// Checked in place, because `z.record` drops a key named `__proto__`.
const value = z.custom<EditValue>((input) => isEditValue(input));
export const entrySchema = z.custom<EditEntry>((input) => isObject(input) && isEditValue(input));
const server = z.string().min(1);
/** Keys within a server's entry. A list, because a variable's or a header's name may hold dots. */
const path = z.array(z.string().min(1)).min(1).max(DEEPEST_VALUE);

export const operationSchema = z.discriminatedUnion('op', [
  z.object({ op: z.literal('add'), server, entry: entrySchema }),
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

/** An edit from a form. Its texts may hold masks, and a new literal secret in them is replaced by a `${NAME}`. */
export const formEditSchema = editSchema.extend({
  /** Values for the `${NAME}`s that the entry uses. A name that stands for something else gets a number. */
  secrets: z.array(typedSecretSchema).default([]),
  /** Only when the user chose it. `config` leaves secrets in the file as they were typed. */
  place: secretPlaceSchema.or(z.literal('config')).optional(),
});
export type FormEdit = z.infer<typeof formEditSchema>;

/** Tools by their original names, of servers that are all in one file. */
export const togglesSchema = z.object({
  switches: z.array(z.object({ server, tools: z.array(z.string()) })),
  on: z.boolean(),
});
export type Toggles = z.infer<typeof togglesSchema>;

export const textEditSchema = z.object({
  base: z.string(),
  text: z.string(),
  /** Whose change stays where this text and the file have both changed. Without it, that is a conflict. */
  winner: z.enum(['mine', 'file']).optional(),
});
export type TextEdit = z.infer<typeof textEditSchema>;

export interface ConfigText {
  text: string;
  version: string;
}

export interface EditPreview {
  before: string;
  after: string;
}

/** One write. `before` is `null` where there was no file, and an undo has no `operations`. */
export interface FileEdit {
  before: string | null;
  after: string;
  operations: Operation[];
}

export interface EditResult {
  /** `false` when the file already said so. */
  changed: boolean;
  version: string;
  /** Names this change to `config.undo`. `null` when nothing changed. */
  id: number | null;
}

/** The file is written, and the running servers follow it. */
export interface Saved extends EditResult {
  kind: 'saved';
  /** What remains to be said about the servers that were edited, such as an unset variable. */
  problems: Problem[];
  /** A server was added to a file from which Hermes starts servers too. */
  hermesStartsToo: boolean;
  kept: KeptSecret[];
  /** Set when the file is a project's. `config.undo` needs it beside `id`. */
  project?: string;
}

/** Nothing was written. Each problem's `key` names the field to show it beside. */
export interface Refused {
  kind: 'refused';
  reason: Message;
  problems: Problem[];
}

export type FormOutcome = Saved | Refused | NoKeychain;

/** One server for a form. Literal secrets are masked. */
export interface EntryView {
  /** The `base` for edits made from this. */
  version: string;
  /** As written, with merges resolved and every scalar as the text that was typed. */
  written: EditEntry;
  /** With defaults filled in. `null` when the entry has an error. */
  config: ServerConfig | null;
  /** The keys that have a value, in the entry itself or through a `<<` merge. The rest are at their default. */
  keys: Partial<Record<ConfigKey, 'own' | 'inherited'>>;
  variables: VariableUse[];
  problems: Problem[];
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
