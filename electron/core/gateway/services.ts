import type { Agents } from '#core/agents/agents';
import type { Clock } from '#core/base/clock';
import type { CallPath } from '#core/call-path/call-path';
import type { Scrubber } from '#core/secrets/scrubber';
import type { Fleet } from '#core/servers/fleet';

export interface GatewayServices {
  clock: Clock;
  fleet: Fleet;
  calls: CallPath;
  agents: Agents;
  scrubber: Scrubber;
  version: string;
  userHome: string;
  /** Whether the user has named this host, given in lower case and without a port. */
  allowsHost: (name: string) => boolean;
  /** Resolves once the project's own file is in force, and follows that file until `signal` aborts. */
  followProject: (project: string, signal: AbortSignal) => Promise<void>;
}
