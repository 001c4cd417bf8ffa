import type { Machine } from '#shared/contract/connect';
import type { GatewayView } from '#shared/state';
import type { ConnectParts } from '#core/apps/connect/parts';
import { usualConnector } from '#core/apps/connect/usual-connector';
import { hermesConnector } from '#core/hermes/connector';
import { withProfileOf } from '#core/hermes/profile';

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
    services: machine ? { ...services, ...machine, env: withProfileOf(services.env, machine.env) } : services,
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
