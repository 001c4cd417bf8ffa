import type { Problem, ServerConfig } from '#shared/config';
import type { ImportOrigin } from '#shared/import';
import type { JsonObject } from '#shared/json';

export interface FoundServer {
  name: string;
  line: number;
  /** A valid entry of `mcp_servers` with only the keys to write. It may hold secrets. */
  entry: JsonObject;
  /** The same with its defaults filled in. */
  config: ServerConfig;
  projectBound: boolean;
  /** The project to which its app confines it. */
  project?: string;
  /** The file of variables that the app reads for it, as written. */
  envFile?: string;
}

export interface ServersRead {
  servers: FoundServer[];
  /** Including what could not be carried over. */
  problems: Problem[];
}

/** What one file or snippet holds. */
export type ImportedSource = ImportOrigin & ServersRead;
