import type { connectMethods } from '#shared/contract/connect';
import type { Handlers } from '#shared/contract/declare';
import type { ConnectParts } from '../apps/connect/parts';
import type { Host } from '../host';

function partsOf(host: Host): ConnectParts {
  const { services, agents, config, sources, scrubber } = host;
  const { state } = host.slices().gateway;
  // A port that another program holds must not be sent a token, and port 0 names none until a host runs.
  const isDependable = state === 'listening' || (state === 'off' && sources.gatewayPort() !== 0);
  return {
    services,
    agents,
    config,
    sources,
    scrubber,
    editing: () => host.editing(),
    relocate: () => host.relocate(),
    dependableUrl: isDependable ? host.gatewayUrl : null,
  };
}

export function connectHandlers(host: Host): Handlers<typeof connectMethods> {
  const apps = (): Promise<typeof import('../apps/connect/index')> => import('../apps/connect/index');
  return {
    'apps.list': async () => (await apps()).appViews(partsOf(host)),
    'apps.connect': async (request) => (await apps()).connectApp(request, partsOf(host)),
    'apps.disconnect': async (request) => (await apps()).disconnectApp(request, partsOf(host)),
  };
}
