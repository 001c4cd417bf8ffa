import type { Problem, ToolsetLists } from './config';
import type { Message } from './message';
import type { VariableUse } from './secrets';

/** `none` has no file. `changed` was trusted, and its file now asks for something else. */
export type Trust = 'none' | 'untrusted' | 'trusted' | 'changed';

/** A project that has a session, or whose file the user has trusted or untrusted. */
export interface ProjectView {
  /** The folder's real path. */
  path: string;
  /** Its `.talaria.yaml`, which may not exist. */
  file: string;
  /** Changes with the file's text. */
  version: string;
  trust: Trust;
  /** The user has untrusted it, so it waits for no answer. */
  isDeclined?: true;
  /** The repository whose trust this Git worktree has. */
  inheritedFrom: string | null;
  /** The names in its file, whatever the trust. */
  servers: string[];
  sessions: number;
  problems: Problem[];
}

/** A `${name}` that a project's server uses. `env-file` is the project's `.env`; any other is the user's own. */
export interface ReviewedVariable extends VariableUse {
  /** Only a value from the project's `.env` is given. One that serves only as a credential reads `[REDACTED]`. */
  value: string | null;
}

/** One server of a project's file, as written. Every text in it comes from a stranger. */
export interface ReviewedServer {
  name: string;
  /** Against what the user trusted last. */
  status: 'new' | 'changed' | 'same';
  /** The user has a server of this name, whose place it takes in the project. */
  replaces: boolean;
  /** The program and its arguments. `null` for a remote server. */
  command: string[] | null;
  url: string | null;
  /** The other keys that trust covers, such as `cwd`, `env.DEBUG` and `headers.Accept`. */
  settings: { key: string; value: string }[];
  variables: ReviewedVariable[];
  /** It may get the whole environment of the agent that uses it. */
  inheritsEnv: boolean;
}

/** What trusting a project would allow. */
export interface ProjectReview {
  path: string;
  file: string;
  /** Where the project's `.env` really is. It may be a link. */
  envFile: string;
  trust: Trust;
  /** Names what is shown here, for `projects.trust`. */
  digest: string;
  servers: ReviewedServer[];
  /** The servers that were trusted and have left the file. */
  removed: string[];
  /** These narrow the user's servers whatever the trust. */
  toolsets: ToolsetLists;
  problems: Problem[];
  /** What else trust allows, and what it does not cover. Every prompt shows them. */
  cautions: Message[];
}
