// What two changes to one config mean together, whatever their text.
import { CONFIG_KEYS, isConfigKey, type KeySpec } from '#shared/config-keys';
import type { YamlChange } from './operations';
import { isMapReading, keysOf, type Path, readAt, type Reading, replacedAt, same, textOf } from './reading';
import { SERVERS_KEY } from '#core/config/layout';

/** What one key reads as before both changes, and after each. */
export type Sides = [base: Reading, ours: Reading, theirs: Reading];

const below = ([base, ours, theirs]: Sides, key: string): Sides => [
  readAt(base, [key]),
  readAt(ours, [key]),
  readAt(theirs, [key]),
];

/** The names in a list such as `tools.exclude` come and go one by one. `undefined` for any other value. */
function mergedNames([section, , ...steps]: Path, sides: Sides): Reading | undefined {
  const key = steps.join('.');
  const spec: KeySpec | undefined =
    section === SERVERS_KEY && isConfigKey(key) ? CONFIG_KEYS[key] : undefined;
  if (spec?.kind !== 'names') return undefined;
  // No `tools.include` means every tool, and an empty one means none.
  const unset = spec.emptyIfUnset || key === 'tools.exclude' ? [] : null;
  const [base, ours, theirs] = sides.map((side) => side ?? unset);
  if (!Array.isArray(base) || !Array.isArray(ours) || !Array.isArray(theirs)) return undefined;
  const has = (list: Reading[], name: Reading): boolean => list.some((other) => same(other, name));
  const names = [
    ...theirs.filter((name) => has(ours, name) || !has(base, name)),
    ...ours.filter((name) => !has(base, name) && !has(theirs, name)),
  ];
  return unset && names.length === 0 ? null : names;
}

const inAnyOrder = (names: Reading): Reading =>
  Array.isArray(names) ? names.map((name) => textOf(name) ?? null).sort() : names;

/** The keys that both sides changed, or at which `merged` is not what the side that changed it wrote. */
export function clashes(sides: Sides, merged?: Reading, path: Path = []): Path[] {
  const [base, ours, theirs] = sides;
  const agreed = same(base, ours) ? theirs : same(base, theirs) || same(ours, theirs) ? ours : undefined;
  if (agreed !== undefined && (merged === undefined || same(merged, agreed))) return [];
  const names = agreed === undefined ? mergedNames(path, sides) : undefined;
  // Taking the last name out as text would leave its key behind.
  if (names === null && merged !== undefined) return [path];
  if (names !== undefined)
    return merged === undefined || same(inAnyOrder(merged), inAnyOrder(names)) ? [] : [path];
  if (Array.isArray(base) && Array.isArray(ours) && Array.isArray(theirs) && Array.isArray(merged))
    return agreed === undefined && merged.length === ours.length + theirs.length - base.length ? [] : [path];
  // Adding or removing a server is one change. Any other map is just the keys in it.
  const isSection = (side: Reading): boolean => isMapReading(side) || (side === null && path.length !== 2);
  if (!sides.every(isSection)) return [path];
  return keysOf(...sides, merged ?? null).flatMap((key) =>
    clashes(below(sides, key), merged === undefined ? merged : readAt(merged, [key]), [...path, key]),
  );
}

/** The changes that bring what `ours` did into `theirs`, given that no key clashes. */
export function keyChanges(sides: Sides, path: Path = []): YamlChange[] {
  const [base, ours, theirs] = sides;
  if (same(base, ours) || same(ours, theirs)) return [];
  const value = path.length > 1 && same(base, theirs) ? ours : mergedNames(path, sides);
  if (value !== undefined) return [{ kind: 'set', path, value }];
  return keysOf(base, ours).flatMap((key) => keyChanges(below(sides, key), [...path, key]));
}

/** `base` and `other` as if they had the names that `renamer` gave to servers that it left alone otherwise. */
export function withRenames(base: Reading, other: Reading, renamer: Reading): [Reading, Reading] {
  const entry = (root: Reading, name: string): Reading => readAt(root, [SERVERS_KEY, name]);
  const names = keysOf(readAt(base, [SERVERS_KEY]), readAt(renamer, [SERVERS_KEY]));
  const fresh = names.filter((name) => entry(base, name) === null && entry(other, name) === null);
  const gone = names.filter((name) => entry(renamer, name) === null && entry(other, name) !== null);
  return gone.reduce<[Reading, Reading]>(
    ([before, changed], from) => {
      const [to, twin] = fresh.filter((name) => same(entry(renamer, name), entry(base, from)));
      if (to === undefined || twin !== undefined || entry(before, to) !== null) return [before, changed];
      const moved = (root: Reading): Reading =>
        replacedAt(replacedAt(root, [SERVERS_KEY, to], entry(root, from)), [SERVERS_KEY, from], null);
      return [moved(before), moved(changed)];
    },
    [base, other],
  );
}
