import type { Clock } from '#core/base/clock';
import type { ConfigSources } from '#core/config/loaded-config';
import type { ConfigStore } from '#core/config/store';
import type { Editing } from '#core/editing/editing';
import type { Agents } from '#core/agents/agents';
import type { Scrubber } from '#core/secrets/scrubber';
import type { Launch } from '#shared/agents';
import type { Machine } from '#shared/contract/connect';
import type { GatewayView } from '#shared/state';
import type { AppContext } from '../apps';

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

export interface ConnectHost extends Omit<ConnectParts, 'dependableUrl'> {
  gatewayView: GatewayView;
  gatewayUrl: string;
}

/** With `machine`, apps' files are where a command's own environment says. */
export function partsOf(host: ConnectHost, machine?: Machine): ConnectParts {
  const { services, agents, config, sources, scrubber } = host;
  // A command that names no profile means the one whose servers the host runs.
  const HERMES_HOME = machine?.env.HERMES_HOME || services.env.HERMES_HOME;
  const { state } = host.gatewayView;
  // A port that another program holds must not be sent a token, and port 0 names none until a host runs.
  const isDependable = state === 'listening' || (state === 'off' && sources.gatewayPort() !== 0);
  return {
    services: machine ? { ...services, ...machine, env: { ...machine.env, HERMES_HOME } } : services,
    agents,
    config,
    sources,
    scrubber,
    editing: () => host.editing(),
    relocate: () => host.relocate(),
    dependableUrl: isDependable ? host.gatewayUrl : null,
  };
}
