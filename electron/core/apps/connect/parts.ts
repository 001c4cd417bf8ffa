import type { Clock } from '#core/clock';
import type { ConfigSources } from '#core/config/loaded-config';
import type { ConfigStore } from '#core/config/store';
import type { Editing } from '#core/editing/editing';
import type { Agents } from '#core/gateway/agents/agents';
import type { Scrubber } from '#core/secrets/scrubber';
import type { Launch } from '#shared/agents';
import type { ConnectionChange } from '#shared/connect';
import type { AppContext } from '../apps';
import type { ConnectionRecord } from './records';

/** What connecting apps needs of the host. */
export interface ConnectParts {
  services: AppContext & { home: string; clock: Clock; talariaCommand: () => Launch };
  agents: Agents;
  config: ConfigStore;
  sources: ConfigSources;
  scrubber: Scrubber;
  editing: () => Promise<Editing>;
  relocate: () => Promise<void>;
  /** The gateway's address, or `null` if an app could not count on finding Talaria there. */
  dependableUrl: string | null;
}

/** The change to Talaria's own config that goes with a change to an app's, worked out and not yet made. */
export interface ConfigPlan<Result = unknown> extends Pick<ConnectionChange, 'files' | 'notes'> {
  apply: () => Promise<Result>;
}

export interface Move extends ConfigPlan<Partial<ConnectionRecord>>, Pick<ConnectionChange, 'stayed'> {
  /** Each entry of the app that is to lead to Talaria, with the server that it leads to. */
  servers: [entry: string, server: string][];
}
