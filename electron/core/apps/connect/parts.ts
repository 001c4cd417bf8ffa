import type { Clock } from '#core/base/clock';
import type { Toolsets } from '#core/catalog/toolsets';
import type { ConfigSources } from '#core/config/loaded-config';
import type { ConfigStore } from '#core/config/store';
import type { Editing } from '#core/editing/editing';
import type { Agents } from '#core/agents/agents';
import type { Scrubber } from '#core/secrets/scrubber';
import type { Launch } from '#shared/agents';
import type { AppId } from '#shared/import';
import type { AppContext } from '../apps';
import type { Connector } from './connector';

/** What connecting apps needs of the host. */
export interface ConnectParts {
  services: AppContext & { home: string; clock: Clock; talariaCommand: () => Launch };
  agents: Agents;
  toolsets: Toolsets;
  config: ConfigStore;
  sources: ConfigSources;
  scrubber: Scrubber;
  editing: () => Promise<Editing>;
  relocate: () => Promise<void>;
  /** The gateway's address, or `null` if an app could not count on finding Talaria there. */
  dependableUrl: string | null;
  connectorOf: (app: AppId) => Connector;
}
