import type { Path, Reading } from '#core/editing/yaml/reading';

/** `null` removes the key. */
export interface KeyChange {
  path: Path;
  value: Reading;
}

/** A kind of config file that can be edited with its comments and layout left as they are. */
export interface EditableFormat {
  name: 'json' | 'toml' | 'yaml';
  /** Throws `UnreadableError`. */
  read: (text: string) => Reading;
  change: (text: string, change: KeyChange) => string;
}
