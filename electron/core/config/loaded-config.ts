import type { ConfigLocation, Problem, ServerConfig, ToolsetLists } from '#shared/config';

export interface ServerEntry {
  /** As written, with `${VAR}` in place. */
  written: ServerConfig;
  /** Expanded: what a connection uses. It holds secrets, so it never leaves the host. */
  config: ServerConfig;
  /** Variables that had no value and stayed literal. */
  unset: string[];
}

/** An entry that could not be read, with its first error. */
export interface BrokenEntry {
  problem: Problem;
}

export interface LoadedConfig {
  location: ConfigLocation;
  exists: boolean;
  /** When `false`, `problems` say why and everything else is from the last reading that parsed. */
  parses: boolean;
  /** In the order of the file. */
  entries: Map<string, ServerEntry | BrokenEntry>;
  toolsets: ToolsetLists;
  problems: Problem[];
  /** The exact values to scrub. */
  secrets: string[];
}
