import type { FormEdit } from './edits';
import type { ImportItem, ImportProblem } from './import';
import type { Message } from './message';
import type { SecretPlace } from './secrets';

/** Something that a server's publisher asks the user for. */
export interface InstallField {
  /** The variable, option or header, as `--set` names it. */
  name: string;
  description: string;
  secret: boolean;
  required: boolean;
  repeated: boolean;
  format: 'string' | 'number' | 'boolean' | 'filepath';
  choices: string[];
  default: string | null;
  example: string | null;
  /** Why it takes only a value that the user gives. */
  caution: Message | null;
}

/** What the user gave, by field. An empty list clears a default. */
export type Answers = Record<string, string[]>;

/** One package or remote of a server. */
export interface InstallWay {
  /** Its kind, with a number from the second of that kind: `npm`, `remote-2`. */
  id: string;
  /** `remote`, or the type of the package, such as `npm`, `pypi` or `oci`. */
  kind: string;
  /** The package, image or address. */
  target: string;
  /** Why Talaria cannot run it. */
  refusal: Message | null;
}

export interface InstallDraft {
  via: string;
  fields: InstallField[];
  /** The required fields that have no value. */
  needs: string[];
  /** Answers that their fields do not take. */
  mistakes: { name: string; reason: Message }[];
  item: ImportItem;
  /** For `config.test` and `config.submit`, with the caller's own secrets. `null` while something is in the way. */
  edit: Pick<FormEdit, 'operations' | 'secrets'> | null;
  place: SecretPlace;
  hermesStartsToo: boolean;
}

export interface InstallPlan {
  server: { name: string; title: string | null; description: string; version: string };
  ways: InstallWay[];
  /** `null` when the server is refused. The reasons are among the problems. */
  draft: InstallDraft | null;
  /** Any error stands in the way of an install. */
  problems: ImportProblem[];
}
