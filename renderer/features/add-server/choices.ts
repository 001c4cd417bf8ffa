import type { Scope } from '#shared/config';
import type { EditEntry, EditValue, Operation } from '#shared/edits';
import type { Blank, ImportDraft } from '#shared/import';
import { MARK_KEYS, withMark, type JudgedValue, type MarkLists, type TypedSecret } from '#shared/secrets';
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
  /** Which values the user called secret, or not. */
  marks: ReadonlyMap<string, MarkLists>;
}

export const NO_CHOICES: Choices = {
  leftOut: new Set(),
  names: new Map(),
  scopes: new Map(),
  values: new Map(),
  marks: new Map(),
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

/** The draft's values, as the user has marked them. */
export function valuesOf(draft: ImportDraft, { marks }: Choices): JudgedValue[] {
  const { secret_values: secret = [], plain_values: plain = [] } = marks.get(draft.name) ?? {};
  return draft.values.map((value) => ({
    ...value,
    secret: secret.includes(value.name) || (value.secret && !plain.includes(value.name)),
  }));
}

/** A mark that only repeats what Talaria thought is not written. */
export function markValue(draft: ImportDraft, choices: Choices, name: string, secret: boolean): Choices {
  const repeats = draft.values.some(
    (value) => value.name === name && value.secret === secret && !value.marked,
  );
  const lists = withMark(choices.marks.get(draft.name) ?? draft.config, name, repeats ? null : secret);
  return { ...choices, marks: new Map(choices.marks).set(draft.name, lists) };
}

function withMarks(entry: EditEntry, lists: MarkLists | undefined): EditEntry {
  if (!lists) return entry;
  const { secret_values, plain_values, ...rest } = entry;
  const written = MARK_KEYS.filter((key) => lists[key].length > 0);
  return { ...rest, ...Object.fromEntries(written.map((key) => [key, lists[key]])) };
}

export const hasSecrets = (draft: ImportDraft, choices: Choices): boolean =>
  valuesOf(draft, choices).some(({ secret }) => secret) ||
  openingsOf(draft, NO_CHOICES).some(({ variable }) => variable !== null);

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
      entry: withMarks(scopedEntryOf(draft, choices), choices.marks.get(draft.name)),
    })),
    secrets: drafts
      .flatMap((draft) => openingsOf(draft, choices))
      .flatMap(({ id, variable }) => {
        const value = choices.values.get(id)?.trim();
        return variable && value ? [{ name: variable, value }] : [];
      }),
  };
}
