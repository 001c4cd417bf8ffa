import type { Scope } from '#shared/config';
import type { EditEntry, Operation } from '#shared/edits';
import type { Blank, ImportDraft } from '#shared/import';
import { MARK_KEYS, withMark, type JudgedValue, type MarkLists, type TypedSecret } from '#shared/secrets';
import { referenceTo, variableFor } from '#shared/variable-names';
import { trimValue } from '../../ui/text';
import { fillBlank, schemeBefore, withoutScheme, withoutValue } from './filling';
import { suggestScope } from './suggest-scope';

export type NewDraft = ImportDraft & { entry: EditEntry };

/** What the user changed about the drafts, each of which is known by the name that it came with. */
export interface DraftChoices {
  leftOut: ReadonlySet<string>;
  names: ReadonlyMap<string, string>;
  scopes: ReadonlyMap<string, Scope>;
  /** By the `id` of an opening. */
  values: ReadonlyMap<string, string>;
  /** Which values the user called secret, or not. */
  marks: ReadonlyMap<string, MarkLists>;
}

export const NO_CHOICES: DraftChoices = {
  leftOut: new Set(),
  names: new Map(),
  scopes: new Map(),
  values: new Map(),
  marks: new Map(),
};

export const isNew = (draft: ImportDraft): draft is NewDraft => draft.entry !== null;

export const chosenName = (draft: ImportDraft, { names }: DraftChoices): string =>
  (names.get(draft.name) ?? draft.name).trim();

/** A value that the user can supply. One with a `variable` is kept as a secret under that name. */
interface Opening {
  id: string;
  label: string;
  example?: string;
  variable: string | null;
  /** What stands in front of it in a header, such as `Bearer`. */
  scheme?: string;
  ifEmpty: 'required' | 'left-out' | 'unset';
}

function openingOf(draft: ImportDraft, { path, text, label, secret }: Blank, choices: DraftChoices): Opening {
  const isAlone = draft.blanks.filter((other) => other.path.join() === path.join()).length === 1;
  const canBeLeftOut = isAlone && (path[0] === 'env' || path[0] === 'headers');
  return {
    id: JSON.stringify(secret ? [draft.name, variableFor('', label)] : [draft.name, path, text]),
    label,
    example: text,
    variable: secret ? variableFor(chosenName(draft, choices), label) : null,
    scheme: schemeBefore(text, draft.entry),
    ifEmpty: canBeLeftOut ? 'left-out' : 'required',
  };
}

/** Each placeholder, and each variable that has no value. */
export function openingsOf(draft: ImportDraft, choices: DraftChoices): Opening[] {
  const unset = draft.variables.filter(({ source }) => source === null);
  const openings: Opening[] = [
    ...draft.blanks.map((blank) => openingOf(draft, blank, choices)),
    ...unset.map(({ name }): Opening => ({
      id: name,
      label: name,
      variable: name,
      scheme: schemeBefore(referenceTo(name), draft.entry),
      ifEmpty: 'unset',
    })),
  ];
  return [...new Map(openings.map((opening) => [opening.id, opening])).values()];
}

/** The draft's values, as the user has marked them. */
export function markedValues(draft: ImportDraft, { marks }: DraftChoices): JudgedValue[] {
  const { secret_values: secret = [], plain_values: plain = [] } = marks.get(draft.name) ?? {};
  return draft.values.map((value) => ({
    ...value,
    secret: secret.includes(value.name) || (value.secret && !plain.includes(value.name)),
  }));
}

/** A mark that only repeats what Talaria thought is not written. */
export function markValue(
  draft: ImportDraft,
  choices: DraftChoices,
  name: string,
  secret: boolean,
): DraftChoices {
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

export const hasSecrets = (draft: ImportDraft, choices: DraftChoices): boolean =>
  markedValues(draft, choices).some(({ secret }) => secret) ||
  openingsOf(draft, NO_CHOICES).some(({ variable }) => variable !== null);

const typedFor = ({ id, scheme }: Opening, { values }: DraftChoices): string =>
  withoutScheme(trimValue(values.get(id) ?? ''), scheme);

/** The entry with its blanks filled in. A secret is there only by its `${NAME}`. */
export function chosenEntry(draft: NewDraft, choices: DraftChoices): EditEntry {
  return draft.blanks.reduce((entry, blank) => {
    const opening = openingOf(draft, blank, choices);
    const value = typedFor(opening, choices);
    return value ? fillBlank(entry, blank, opening.variable ? referenceTo(opening.variable) : value) : entry;
  }, draft.entry);
}

/** No placeholder is saved as if it were a value. */
export const isComplete = (draft: NewDraft, choices: DraftChoices): boolean =>
  openingsOf(draft, choices).every(
    (opening) => opening.ifEmpty !== 'required' || typedFor(opening, choices) !== '',
  );

function withoutEmptyBlanks(draft: NewDraft, choices: DraftChoices): EditEntry {
  return draft.blanks.reduce(
    (entry, blank) => {
      const opening = openingOf(draft, blank, choices);
      return opening.ifEmpty === 'left-out' && typedFor(opening, choices) === ''
        ? withoutValue(entry, blank)
        : entry;
    },
    chosenEntry(draft, choices),
  );
}

/** Until the user chooses, it follows what they fill in. */
export const chosenScope = (draft: NewDraft, choices: DraftChoices): Scope =>
  choices.scopes.get(draft.name) ?? suggestScope(draft.name, chosenEntry(draft, choices));

function scopedEntryOf(draft: NewDraft, choices: DraftChoices): EditEntry {
  // `shared` is the older way to say the same.
  const { scope: written, shared, ...entry } = withoutEmptyBlanks(draft, choices);
  const scope = chosenScope(draft, choices);
  return 'url' in entry && scope === 'machine' ? entry : { ...entry, scope };
}

export function editOf(
  drafts: NewDraft[],
  choices: DraftChoices,
): { operations: Operation[]; secrets: TypedSecret[] } {
  return {
    operations: drafts.map((draft) => ({
      op: 'add',
      server: chosenName(draft, choices),
      entry: withMarks(scopedEntryOf(draft, choices), choices.marks.get(draft.name)),
    })),
    secrets: drafts
      .flatMap((draft) => openingsOf(draft, choices))
      .flatMap((opening) => {
        const value = typedFor(opening, choices);
        return opening.variable && value ? [{ name: opening.variable, value }] : [];
      }),
  };
}
