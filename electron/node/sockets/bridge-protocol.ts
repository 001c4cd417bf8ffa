// What `talaria stdio` and a host agree on. The bridge sends a `Hello` line and gets a `Welcome` line;
// from then on the socket carries the agent's own MCP.
import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const BRIDGE_SOCKET = 'bridge';
export const BRIDGE_VERSION = 1;

export interface Hello {
  version: number;
  /** `--project`, else its working folder. */
  cwd: string;
  /** What its app would have started a server with. The host keeps it in memory alone. */
  env?: Record<string, string | undefined>;
  appPid?: number;
  agent?: string;
  server?: string;
  config?: string;
}

/** How a host was started, so that a bridge can start its like after a crash. */
export interface HostFlags {
  config?: string;
  port?: number;
}

export type Welcome = HostFlags | { refused: string };

export function flagArguments({ config, port }: HostFlags): string[] {
  return [...(config ? [`--config=${config}`] : []), ...(port === undefined ? [] : [`--port=${port}`])];
}

/** An empty file, there from the moment the user stops a host until the next one starts. */
export const quitMarker = (home: string): string => join(home, 'quit');

export const wasQuit = (home: string): boolean => existsSync(quitMarker(home));
