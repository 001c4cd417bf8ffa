import type { JsonObject } from '#shared/json';
import type { RegistryEntry } from '#shared/registry';
import type { RegistryListing } from './listing';
import type { Match, Profile } from './ranking';

/** One way through the registry's pages. */
export interface Pass {
  /** By this machine's clock. */
  startedAt: number;
  /** By the registry's clock. The next pass asks for what has changed since. */
  servedAt: number;
  /** `null` reads every entry. */
  since: number | null;
  cursor: string | null;
}

export interface SyncRecord {
  /** The last pass that came to its end, and when the last such one began that read every entry. */
  finished?: { at: number; servedAt: number; wholeAt: number };
  unfinished?: Pass;
  /** From the registry's `Retry-After`. */
  notBefore?: number;
}

export interface SearchCandidate {
  name: string;
  description: string;
  profile: Profile;
}

/** The stored entries of one registry. Each change is made together with its record, or not at all. */
export interface IndexStore {
  record: () => SyncRecord;
  count: () => number;
  /** Those of the best standing among the entries that meet all of `matches`. */
  candidates: (matches: Match[], most: number) => SearchCandidate[];
  get: (name: string) => { entry: RegistryEntry; profile: Profile; server: JsonObject } | undefined;
  /** `dropBefore` also removes the entries that were last seen before that time. */
  save: (
    record: SyncRecord,
    change?: { listings: RegistryListing[]; seenAt: number; dropBefore?: number },
  ) => void;
  /** Runs `work`, and once more on an empty store if this one proves to be damaged. */
  mending: <Result>(work: () => Result | Promise<Result>) => Promise<Result>;
  close: () => void;
}
