import type { Machine } from '#shared/contract/connect';
import type { GatewayView } from '#shared/state';
import type { ConnectParts } from '#core/apps/connect/parts';
import { usualConnector } from '#core/apps/connect/usual-connector';
import { hermesConnector } from '#core/hermes/connector';
import { withActiveProfile } from '#core/hermes/profile';

interface ConnectHost extends Omit<ConnectParts, 'dependableUrl' | 'connectorOf' | 'toolsets'> {
  fleet: Pick<ConnectParts, 'toolsets'>;
  gatewayView: GatewayView;
  gatewayUrl: string;
}

/** With `machine`, apps' files are where a command's own environment says. */
export function connectParts(host: ConnectHost, machine?: Machine): ConnectParts {
  const { services, agents, config, sources, scrubber } = host;
  const { state } = host.gatewayView;
  // A port that another program holds must not be sent a token, and port 0 names none until a host runs.
  const isDependable = state === 'listening' || (state === 'off' && sources.gatewayPort() !== 0);
  return {
    // A command that names no Hermes home means the host's.
    services: withActiveProfile({ ...services, ...machine }, services.env.HERMES_HOME),
    agents,
    toolsets: host.fleet.toolsets,
    config,
    sources,
    scrubber,
    editing: () => host.editing(),
    relocate: () => host.relocate(),
    dependableUrl: isDependable ? host.gatewayUrl : null,
    connectorOf: (app) => (app === 'hermes' ? hermesConnector : usualConnector),
  };
}
