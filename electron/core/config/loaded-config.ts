import { createHash } from 'node:crypto';
import type { ConfigLocation, ModelBlock, Problem, ServerConfig, ToolsetLists } from '#shared/config';
import type { Address } from '#shared/remote-access';
import type { Field, Tree } from './tree';

export interface ServerEntry {
  /** As written, with `${VAR}` in place. */
  written: ServerConfig;
  /** Expanded: what a connection uses. It holds secrets, so it never leaves the host. */
  config: ServerConfig;
  /** Variables that had no value and stayed literal. */
  unset: string[];
  /**
   * With `inherit_env`, the variables that only Talaria's own environment has. Those may be one project's, so they
   * stay literal in `config`, and these values are for a session that brings no environment.
   */
  ambient: Record<string, string>;
  /** It uses `${workspaceFolder}`, which is still literal in `config`. */
  needsProject: boolean;
  /** A project's entry says `sandbox: false`, so it does not get the sandbox of the user's entry that it replaces. */
  declinesSandbox?: boolean;
  /** The line of each rule of its sandbox, by its expanded text. */
  ruleLines?: Map<string, number>;
}

/** An entry that could not be read, with its first error. */
export interface BrokenEntry {
  problem: Problem;
}

/** A config's text, parsed. It adds little to `root`, so it is cheap to send from another thread and to keep. */
export interface Outline {
  /** When `false`, `problems` say why and the rest is empty. */
  parses: boolean;
  /** In the order of the file. */
  entries: ReadonlyMap<string, { source: Field } | BrokenEntry>;
  toolsets: ToolsetLists;
  model: ModelBlock | null;
  /** The whole file, for the settings of another program that shares it. */
  root?: Tree;
  problems: Problem[];
}

export interface LoadedConfig {
  location: ConfigLocation;
  exists: boolean;
  /** The version of the file's text, whether or not it parses. */
  version: string;
  /** When `false`, `problems` say why and everything else is from the last reading that parsed. */
  parses: boolean;
  /** In the order of the file. */
  entries: Map<string, ServerEntry | BrokenEntry>;
  toolsets: ToolsetLists;
  /** Expanded, so it holds a secret. */
  model: ModelBlock | null;
  /** The whole of this file, or of the one that it took over, for the settings of the program that reads it. */
  root?: Tree;
  /** The outline of each text that was read, by its version, so that the next reading parses only what has changed. */
  outlines: Map<string, Outline>;
  problems: Problem[];
  /** The exact values to scrub. */
  secrets: string[];
  /** Harmless values that stored pins lack, because they were once taken for secrets. */
  unpinned: string[];
}

/** Where the values of `${VAR}` come from, after the `.env` beside the config. */
export interface ConfigSources {
  env: Record<string, string | undefined>;
  userHome: string;
  /** Talaria's own folder. */
  home: string;
  loginShellEnv: () => Promise<Record<string, string>>;
  storedSecret: (name: string) => Promise<string | undefined>;
  gatewayPort: () => number;
  gatewayEndpoints: () => Address[];
}

/** A config that is loaded, or only parsed. */
export interface WithEntries {
  entries: ReadonlyMap<string, Pick<ServerEntry, 'written'> | BrokenEntry>;
}

/** `undefined` for a server that is not there, or whose entry has an error. */
export function writtenIn({ entries }: WithEntries, name: string): ServerConfig | undefined {
  const entry = entries.get(name);
  return entry && 'written' in entry ? entry.written : undefined;
}

/** Names a text, so that an edit can say which one it was made against. */
export function versionOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}
