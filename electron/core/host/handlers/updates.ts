import type { HandlerContext, Handlers, Workplace } from '#shared/contract/declare';
import type { updateMethods } from '#shared/contract/updates';
import { lazy } from '#shared/lazy';
import type { UpdateStep } from '#shared/updates';
import type { Packaged } from '#core/updates/packaged';
import type { Asker, Updater } from '#core/updates/updater';
import type { Host } from '../host';
import { UpdateParts } from '../update-parts';

export function updateHandlers(host: Host): Handlers<typeof updateMethods> {
  const parts = lazy(() => new UpdateParts(host));

  /** A project's own server is taken in its project. */
  async function open(
    { name, folder, env }: Workplace & { name: string },
    context: Omit<HandlerContext<never>, 'report'>,
    onStep: (step: UpdateStep) => void,
  ): Promise<{ updater: Updater; packaged: Packaged; asker: Asker }> {
    const session = await host.clients.of(context, {
      folder: host.fleet.find(name)?.origin.project ?? folder,
      env,
    });
    const updates = parts();
    const asker = { session, onStep, signal: context.signal };
    return { updater: updates.updater, packaged: updates.get(name, session.project), asker };
  }

  return {
    'updates.watch': (_, { report, signal }) => parts().watch(report, signal),
    async 'updates.check'({ names }, { signal }) {
      const { all, checks } = parts();
      const chosen = all.filter(({ server }) => names.includes(server.id));
      await checks.check(chosen, signal);
      return checks.views(chosen);
    },
    async 'updates.preview'({ to, undo, ...server }, context) {
      const { updater, packaged, asker } = await open(server, context, context.report);
      return undo ? updater.previewUndo(packaged, asker) : updater.preview(packaged, to, asker);
    },
    'updates.apply': ({ id, accept }) => parts().updater.apply(id, accept),
    async 'updates.pin'(server, context) {
      const { updater, packaged, asker } = await open(server, context, () => undefined);
      return updater.pin(packaged, asker);
    },
  };
}
