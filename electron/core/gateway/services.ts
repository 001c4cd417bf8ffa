import type { ToolsetLists } from '#shared/config';
import type { CallPath } from '#core/call-path/call-path';
import type { Clock } from '#core/base/clock';
import type { Scrubber } from '#core/secrets/scrubber';
import type { Fleet } from '#core/servers/fleet';
import type { Agents } from '#core/agents/agents';

export interface GatewayServices {
  clock: Clock;
  fleet: Fleet;
  calls: CallPath;
  agents: Agents;
  scrubber: Scrubber;
  version: string;
  /** The config's top-level lists, which bind every agent. */
  toolsets: () => ToolsetLists;
}
