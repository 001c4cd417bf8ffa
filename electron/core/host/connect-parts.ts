import type { Machine } from '#shared/contract/connect';
import type { ConnectParts } from '#core/apps/connect/parts';
import { usualConnector } from '#core/apps/connect/usual-connector';
import { hermesConnector } from '#core/hermes/connector';
import { withActiveProfile } from '#core/hermes/profile';
import type { GatewayAddress } from './gateway-address';

interface ConnectHost extends Omit<ConnectParts, 'dependableUrl' | 'connectorOf' | 'toolsets'> {
  fleet: Pick<ConnectParts, 'toolsets'>;
  address: GatewayAddress;
}

/** With `machine`, apps' files are where a command's own environment says. */
export function connectParts(host: ConnectHost, machine?: Machine): ConnectParts {
  const { services, agents, config, sources, scrubber } = host;
  const { state } = host.address.view;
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
    dependableUrl: isDependable ? host.address.url : null,
    connectorOf: (app) => (app === 'hermes' ? hermesConnector : usualConnector),
  };
}
