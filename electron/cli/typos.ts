import { closest, distance } from 'fastest-levenshtein';

const MOST_SLIPS = 2;
const MOST_SUGGESTIONS = 3;

/** A sentence to add to an error: the names that end in what was typed, else the nearest. Empty if none is near. */
export function didYouMean(typed: string, names: string[]): string {
  if (names.length === 0 || names.includes(typed)) return '';
  const completed = names.filter((name) => name.endsWith(`_${typed}`)).slice(0, MOST_SUGGESTIONS);
  const nearest = [closest(typed, names)].filter((name) => distance(typed, name) <= MOST_SLIPS);
  const meant = completed.length > 0 ? completed : nearest;
  return meant.length > 0 ? ` Did you mean ${meant.join(' or ')}?` : '';
}
