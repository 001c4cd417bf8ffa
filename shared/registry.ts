import type { EditEntry } from './edits';
import type { InstallField } from './install';
import type { Message } from './message';

export const OFFICIAL_REGISTRY = 'https://registry.modelcontextprotocol.io';
export const MOST_RESULTS = 200;

/** Whose namespace an entry is in. The official registry gives one out only to who controls that account or domain. */
export interface Publisher {
  kind: 'github' | 'domain';
  /** The account, or the domain as it is usually written. */
  name: string;
}

/** What the index knows of an entry of the registry. Its publisher wrote the texts. */
export interface RegistryEntry {
  name: string;
  title: string | null;
  description: string;
  version: string;
  /** The types of its packages, such as `npm`, then `remote` if it has one. */
  kinds: string[];
  publisher: Publisher;
  deprecated: boolean;
  /** Why it is deprecated, if the publisher says. */
  statusMessage: string | null;
}

export interface RegistryResult extends RegistryEntry {
  /** The publisher's own name is what was searched for, as notion.com is for "notion". */
  isNamesake: boolean;
  /** The id of a server of the user's, or of a trusted project's, that runs it in any version. */
  installedAs: string | null;
}

export interface EntryPreview {
  /** Where the publisher says that its source is. */
  repository: string | null;
  /** The best of its packages and remotes. In `entry`, each required value stands as a `${NAME}`. */
  way:
    | { entry: EditEntry; fields: InstallField[]; cautions: Message[]; otherKinds: string[] }
    | { refusal: Message };
}

export interface IndexState {
  source: string;
  entries: number;
  /** When a sync last came to its end. Until one has, the index holds only a part of the registry. */
  syncedAt: number | null;
  isDue: boolean;
}

export interface SyncProgress {
  /** The entries that this sync has read. A registry does not say how many there are. */
  received: number;
  /** Those among them that were malformed. */
  skipped: number;
}

export interface SyncOutcome extends SyncProgress {
  /** Why it stopped short. What it had read by then is kept. */
  failure: Message | null;
}

/** The address that the API's routes are added to, or `null` if `text` cannot be one. */
export function registryBaseOf(text: string): string | null {
  const url = URL.parse(text.trim());
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) return null;
  return url.origin + url.pathname.replace(/(\/v0\.1(\/servers)?)?\/*$/, '');
}
