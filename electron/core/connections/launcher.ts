import type { Readable, Writable } from 'node:stream';
import type { LocalEndpoint } from '#shared/config';
import type { Failure } from '#shared/failure';

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why Talaria itself ended it. */
  failure?: Failure;
}

export interface ServerProcess {
  pid: number;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** The names of the variables it was given. */
  variables: string[];
  /** Resolves when the command itself has ended, even if a grandchild still holds its pipes. */
  exited: Promise<Exit>;
  /** Ends the whole process tree: closes stdin, then SIGTERM, then SIGKILL. Safe to call again, and after an exit. */
  stop: () => Promise<void>;
  /** Ends the command at once. */
  kill: () => void;
}

/** What a project's or a session's instance is started with, beside its entry. */
export interface Surroundings {
  project: string | null;
  /** Variables of its session. They outrank the host's, and the entry's outrank them. */
  inherited: Record<string, string>;
  /** It would run this file of a project that the user has not trusted. */
  untrustedCode: { file: string; project: string } | null;
  /** Nothing in its working folder may decide which program starts. */
  distrustsFolder: boolean;
}

/** A command line, with all that it needs to run. */
export interface Start {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
  /** The names of programs around the server that take it with them when they end. They get no SIGTERM. */
  supports?: string[];
}

/** What a launch needs from the machine. Each step rejects with a `FailureError`. */
export interface Launcher {
  /** Works out where and with what environment an entry runs, and which file its command is. */
  locate: (endpoint: LocalEndpoint, surroundings?: Surroundings) => Promise<Start & { file: string }>;
  /** The same start, changed so that it takes no code from its working folder. */
  shield: (start: Start) => Promise<Start>;
  spawn: (start: Start) => Promise<ServerProcess>;
}

/** A local server that is checked and ready. One attempt may launch it twice. */
export interface LaunchPlan {
  transport: 'stdio';
  launch: () => Promise<ServerProcess>;
}
