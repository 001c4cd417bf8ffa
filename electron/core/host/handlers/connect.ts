import type { connectMethods, Machine } from '#shared/contract/connect';
import type { HandlerContext, Handlers } from '#shared/contract/declare';
import type { ConnectParts } from '#core/apps/connect/parts';
import type { Host } from '../host';

export function connectHandlers(host: Host): Handlers<typeof connectMethods> {
  const apps = (): Promise<typeof import('#core/apps/connect/index')> => import('#core/apps/connect/index');
  // The window may not choose which files are written.
  const parts = (
    { machine }: { machine?: Machine },
    { origin }: HandlerContext<never>,
  ): Promise<ConnectParts> => host.connectParts(origin === 'cli' ? machine : undefined);
  return {
    'apps.list': async (request, context) => (await apps()).appViews(await parts(request, context)),
    'apps.connect': async (request, context) =>
      (await apps()).connectApp(request, await parts(request, context)),
    'apps.disconnect': async (request, context) =>
      (await apps()).disconnectApp(request, await parts(request, context)),
  };
}
