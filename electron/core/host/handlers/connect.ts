import type { connectMethods, CommandMachine } from '#shared/contract/connect';
import type { HandlerContext, Handlers } from '#shared/contract/declare';
import type { Host } from '../host';

/** The window may not choose which files are written. */
const machineOf = (
  { machine }: { machine?: CommandMachine },
  { origin }: HandlerContext<never>,
): CommandMachine | undefined => (origin === 'cli' ? machine : undefined);

export function connectHandlers({ apps }: Host): Handlers<typeof connectMethods> {
  return {
    'apps.list': async (request, context) => (await apps()).list(machineOf(request, context)),
    'apps.connect': async (request, context) => (await apps()).connect(request, machineOf(request, context)),
    'apps.disconnect': async (request, context) =>
      (await apps()).disconnect(request, machineOf(request, context)),
  };
}
