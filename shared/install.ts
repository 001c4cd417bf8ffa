import type { Problem, ServerConfig } from './config';
import type { EditEntry } from './edits';
import type { Failure } from './failure';
import type { Message } from './message';
import type { SandboxRules } from './sandbox';
import { isSecretName } from './secret-names';
import type { SecretPlace, TypedSecret } from './secrets';
import type { TestReport } from './server';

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

/** The entry that one way and the user's answers come to. */
export interface InstallDraft {
  via: string;
  fields: InstallField[];
  /** The required fields that have no value. */
  needs: string[];
  /** Answers that their fields do not take. */
  mistakes: { name: string; reason: Message }[];
  /** Its name, or that of the same server if the config has it already. */
  name: string;
  isPresent: boolean;
  /** Each secret, and each required value that is missing, stands in it as a `${NAME}`. */
  entry: EditEntry;
  /** The caller's own answers, under those names. */
  secrets: TypedSecret[];
  /** With defaults filled in, and safe to print. `null` if the answers make no valid entry. */
  config: ServerConfig | null;
  /** `null` for a remote or a container. */
  sandbox: { rules: SandboxRules; unavailable: Failure | null } | null;
  place: SecretPlace;
  hermesStartsToo: boolean;
}

export interface InstallPlan {
  /** `null` if it is no `server.json`. */
  server: { name: string; title: string | null; description: string; version: string } | null;
  ways: InstallWay[];
  /** `null` when the server is refused. The reasons are among the problems. */
  draft: InstallDraft | null;
  /** Any error stands in the way of an install. */
  problems: Problem[];
}

export const isReady = ({ draft, problems }: InstallPlan): boolean =>
  draft?.isPresent === false &&
  draft.needs.length + draft.mistakes.length === 0 &&
  problems.every(({ severity }) => severity !== 'error');

/** A 401 calls for sign-in, unless it is the answer to a secret that the user gave. */
export function wantsSignIn({ entry, secrets }: InstallDraft, { failure }: TestReport): boolean {
  const hasCredentials =
    secrets.length > 0 || Object.keys(entry.headers ?? {}).some((name) => isSecretName(name));
  return failure?.cause === 'unauthorized' && !hasCredentials;
}
