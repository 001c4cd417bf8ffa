import type { Scope } from '#shared/config';
import type { EditEntry, EditValue, Operation } from '#shared/edits';
import type { Blank, ImportDraft } from '#shared/import';
import type { TypedSecret } from '#shared/secrets';
import { referenceTo, variableFor } from '#shared/variable-names';
import { suggestScope } from './suggest-scope';

export type NewDraft = ImportDraft & { entry: EditEntry };

/** What the user changed about the drafts, each of which is known by the name that it came with. */
export interface Choices {
  leftOut: ReadonlySet<string>;
  names: ReadonlyMap<string, string>;
  scopes: ReadonlyMap<string, Scope>;
  /** By the `id` of an opening. */
  values: ReadonlyMap<string, string>;
}

export const NO_CHOICES: Choices = {
  leftOut: new Set(),
  names: new Map(),
  scopes: new Map(),
  values: new Map(),
};

export const isNew = (draft: ImportDraft): draft is NewDraft => draft.entry !== null;

export const nameOf = (draft: ImportDraft, { names }: Choices): string =>
  (names.get(draft.name) ?? draft.name).trim();

/** A value that the user can supply. One with a `variable` is kept as a secret under that name. */
interface Opening {
  id: string;
  label: string;
  example?: string;
  variable: string | null;
}

function openingOf(draft: ImportDraft, { path, text, label, secret }: Blank, choices: Choices): Opening {
  return {
    id: JSON.stringify(secret ? [draft.name, variableFor('', label)] : [draft.name, path, text]),
    label,
    example: text,
    variable: secret ? variableFor(nameOf(draft, choices), label) : null,
  };
}

/** Each placeholder, and each variable that has no value. */
export function openingsOf(draft: ImportDraft, choices: Choices): Opening[] {
  const unset = draft.variables.filter(({ source }) => source === null);
  const openings: Opening[] = [
    ...draft.blanks.map((blank) => openingOf(draft, blank, choices)),
    ...unset.map(({ name }) => ({ id: name, label: name, variable: name })),
  ];
  return [...new Map(openings.map((opening) => [opening.id, opening])).values()];
}

export const hasSecrets = (draft: ImportDraft): boolean =>
  draft.secrets.length > 0 || openingsOf(draft, NO_CHOICES).some(({ variable }) => variable !== null);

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
export function entryOf(draft: NewDraft, choices: Choices): EditEntry {
  return draft.blanks.reduce((entry, blank) => {
    const { id, variable } = openingOf(draft, blank, choices);
    const value = choices.values.get(id)?.trim();
    return value ? fillEntry(entry, blank.path, blank.text, variable ? referenceTo(variable) : value) : entry;
  }, draft.entry);
}

/** Until the user chooses, it follows what they fill in. */
export const scopeOf = (draft: NewDraft, choices: Choices): Scope =>
  choices.scopes.get(draft.name) ?? suggestScope(draft.name, entryOf(draft, choices));

function scopedEntryOf(draft: NewDraft, choices: Choices): EditEntry {
  // `shared` is the older way to say the same.
  const { scope: written, shared, ...entry } = entryOf(draft, choices);
  const scope = scopeOf(draft, choices);
  return 'url' in entry && scope === 'machine' ? entry : { ...entry, scope };
}

export function editOf(
  drafts: NewDraft[],
  choices: Choices,
): { operations: Operation[]; secrets: TypedSecret[] } {
  return {
    operations: drafts.map((draft) => ({
      op: 'add',
      server: nameOf(draft, choices),
      entry: scopedEntryOf(draft, choices),
    })),
    secrets: drafts
      .flatMap((draft) => openingsOf(draft, choices))
      .flatMap(({ id, variable }) => {
        const value = choices.values.get(id)?.trim();
        return variable && value ? [{ name: variable, value }] : [];
      }),
  };
}
