import type { Problem, ServerConfig } from './config';
import type { EditEntry } from './edits';
import type { JudgedValue, SecretPlace, VariableUse } from './secrets';

export const APP_IDS = [
  'hermes',
  'claude-desktop',
  'claude-code',
  'cursor',
  'vscode',
  'codex',
  'gemini',
  'windsurf',
  'zed',
  'cline',
  'opencode',
  'goose',
] as const;
export type AppId = (typeof APP_IDS)[number];

/** Both are `null` for a pasted snippet. */
export interface ImportOrigin {
  app: AppId | null;
  path: string | null;
}

export type ImportOutcome =
  | { kind: 'new' }
  /** A different server has the name that this one came with. */
  | { kind: 'renamed'; from: string }
  /** The config has this server already. */
  | { kind: 'present' };

/** One server that import found. Safe to show: its secrets are redacted. */
export interface ImportItem {
  /** Its name in Talaria's config. */
  name: string;
  outcome: ImportOutcome;
  config: ServerConfig;
  /** Each place where it was found, with its name there. */
  origins: (ImportOrigin & { name: string })[];
  /** It depends on one project's folder. */
  projectBound: boolean;
  /** The names that its literal secrets stand under. */
  secrets: string[];
  values: JudgedValue[];
}

/** Its `line` is in the file at `path`, or in the snippet. */
export type ImportProblem = Problem & ImportOrigin;

/** Something that a README leaves for the reader to fill in, such as `YOUR_API_KEY` or `/path/to/folder`. */
export interface Blank {
  /** Where it stands in the entry. A number is a place in a list. */
  path: (string | number)[];
  text: string;
  label: string;
  secret: boolean;
}

export interface ImportDraft extends ImportItem {
  /** For an `add` operation, with literal secrets masked. `null` if the config has this server already. */
  entry: EditEntry | null;
  /** Each `${NAME}` in it. One with a source is a value of the user's that the server would receive. */
  variables: VariableUse[];
  blanks: Blank[];
  /** Who would receive its secrets: the same for entries that differ only in their options. */
  program: string;
}

export interface ImportPreview {
  /** Each file that was read. `name` is its app's. */
  sources: (ImportOrigin & { name: string | null })[];
  drafts: ImportDraft[];
  problems: ImportProblem[];
  /** Where secrets would go. */
  place: SecretPlace;
  hermesStartsToo: boolean;
}
