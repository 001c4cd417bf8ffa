import type { ToolsetLists } from '#shared/config';
import type { CallPath } from '../calls/call-path';
import type { Clock } from '../clock';
import type { Scrubber } from '../secrets/scrubber';
import type { Fleet } from '../servers/fleet';
import type { Agents } from './agents/agents';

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
