import type { connectMethods, Machine } from '#shared/contract/connect';
import type { HandlerContext, Handlers } from '#shared/contract/declare';
import type { ConnectParts } from '../apps/connect/parts';
import type { Host } from '../host';

function partsOf(host: Host, asked: { machine?: Machine }, { origin }: HandlerContext<never>): ConnectParts {
  const { agents, config, sources, scrubber } = host;
  // The window may not choose which files are written. Hermes's profile is the one whose servers the host runs.
  const machine = origin === 'cli' ? asked.machine : undefined;
  const env = machine ? { ...machine.env, HERMES_HOME: host.services.env.HERMES_HOME } : host.services.env;
  const services = { ...host.services, ...machine, env };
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
    'apps.list': async (request, context) => (await apps()).appViews(partsOf(host, request, context)),
    'apps.connect': async (request, context) =>
      (await apps()).connectApp(request, partsOf(host, request, context)),
    'apps.disconnect': async (request, context) =>
      (await apps()).disconnectApp(request, partsOf(host, request, context)),
  };
}
