import type { ImportDraft } from '#shared/import';
import { NO_CHOICES, openingsOf, type DraftChoices } from './choices';

/**
 * The choices made about `before`, for the drafts that an edited paste reads as. A draft inherits only from one with
 * the same program, so that a secret typed for one server never goes to another that is pasted over it.
 */
export function carryChoicesOver(
  choices: DraftChoices,
  before: ImportDraft[],
  now: ImportDraft[],
): DraftChoices {
  const pairs = now.flatMap((draft) => {
    const alike = before.filter(({ program }) => program === draft.program);
    const renamed = alike.filter(({ name }) => !now.some((other) => other.name === name));
    const earlier =
      alike.find(({ name }) => name === draft.name) ?? (renamed.length === 1 ? renamed[0] : undefined);
    return earlier ? [{ draft, earlier }] : [];
  });
  const byName = <Value>(chosen: ReadonlyMap<string, Value>): Map<string, Value> =>
    new Map(
      pairs.flatMap(({ draft, earlier }) => {
        const value = chosen.get(earlier.name);
        return value === undefined ? [] : [[draft.name, value]];
      }),
    );
  const strangers = now.filter((draft) => !pairs.some((pair) => pair.draft === draft));
  // Drafts that name the same variable share its field.
  const exposed = strangers.flatMap((draft) => openingsOf(draft, NO_CHOICES).map(({ id }) => id));
  const values = pairs.flatMap(({ draft, earlier }) =>
    openingsOf(draft, NO_CHOICES).flatMap(({ id, label }): [string, string][] => {
      const openings = openingsOf(earlier, NO_CHOICES);
      const [namesake, twin] = openings.filter((opening) => opening.label === label);
      const source = openings.find((opening) => opening.id === id) ?? (twin ? undefined : namesake);
      const value = source && choices.values.get(source.id);
      return value === undefined || exposed.includes(id) ? [] : [[id, value]];
    }),
  );
  return {
    leftOut: new Set(
      pairs.flatMap(({ draft, earlier }) => (choices.leftOut.has(earlier.name) ? draft.name : [])),
    ),
    names: byName(choices.names),
    scopes: byName(choices.scopes),
    marks: byName(choices.marks),
    values: new Map(values),
  };
}
