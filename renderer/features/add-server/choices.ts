import type { EditEntry, EditValue, Operation } from '#shared/edits';
import type { Blank, ImportDraft } from '#shared/import';
import type { TypedSecret } from '#shared/secrets';

export type NewDraft = ImportDraft & { entry: EditEntry };

/** What the user changed about the drafts, each of which is known by the name that it came with. */
export interface Choices {
  leftOut: ReadonlySet<string>;
  names: ReadonlyMap<string, string>;
  /** By `fieldOf` a blank, or by the name of a variable. */
  values: ReadonlyMap<string, string>;
}

export const NO_CHOICES: Choices = { leftOut: new Set(), names: new Map(), values: new Map() };

export const isNew = (draft: ImportDraft): draft is NewDraft => draft.entry !== null;

export const nameOf = (draft: ImportDraft, { names }: Choices): string =>
  (names.get(draft.name) ?? draft.name).trim();

export const fieldOf = (draft: ImportDraft, { variable, path, text }: Blank): string =>
  variable ?? JSON.stringify([draft.name, path, text]);

/** The variables that the user can give a value here. */
export function openVariables({ blanks, variables }: ImportDraft): string[] {
  const unset = variables.filter(({ source }) => source === null).map(({ name }) => name);
  return [...new Set([...blanks.flatMap(({ variable }) => variable ?? []), ...unset])];
}

function fillValue(
  value: EditValue,
  [step, ...path]: Blank['path'],
  text: string,
  filling: string,
): EditValue {
  if (typeof value !== 'object') return String(value).replaceAll(text, () => filling);
  if (!Array.isArray(value)) return fillEntry(value, [step ?? '', ...path], text, filling);
  return value.map((item, at) => (at === step ? fillValue(item, path, text, filling) : item));
}

function fillEntry(
  entry: EditEntry,
  [step, ...path]: Blank['path'],
  text: string,
  filling: string,
): EditEntry {
  return Object.fromEntries(
    Object.entries(entry).map(([key, item]) => [
      key,
      key === step ? fillValue(item, path, text, filling) : item,
    ]),
  );
}

/** The entry with its blanks filled in. A secret is there only by its `${NAME}`. */
export function entryOf(draft: NewDraft, { values }: Choices): EditEntry {
  return draft.blanks.reduce((entry, blank) => {
    const value = values.get(fieldOf(draft, blank))?.trim();
    if (!value) return entry;
    return fillEntry(entry, blank.path, blank.text, blank.variable ? `\${${blank.variable}}` : value);
  }, draft.entry);
}

export function editOf(
  drafts: NewDraft[],
  choices: Choices,
): { operations: Operation[]; secrets: TypedSecret[] } {
  return {
    operations: drafts.map((draft) => ({
      op: 'add',
      server: nameOf(draft, choices),
      entry: entryOf(draft, choices),
    })),
    secrets: [...new Set(drafts.flatMap(openVariables))]
      .map((name) => ({ name, value: choices.values.get(name)?.trim() ?? '' }))
      .filter(({ value }) => value !== ''),
  };
}
