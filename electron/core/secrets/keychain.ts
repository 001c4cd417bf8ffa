/**
 * The system's store for secrets, as one Talaria home sees it. While the store is locked or missing, every
 * method rejects with a `TalariaError` whose code is `unavailable`: that never reads as "no such value".
 */
export interface Keychain {
  get: (account: string) => Promise<string | undefined>;
  set: (account: string, value: string) => Promise<void>;
  /** Deleting what is not there is no error. */
  delete: (account: string) => Promise<void>;
  /** The accounts that start with `prefix`, sorted. */
  list: (prefix: string) => Promise<string[]>;
}
