import type { Handlers } from '#shared/contract/declare';
import type { installMethods } from '#shared/contract/install';
import { readServerFile } from '#core/registry/install/server-json';
import type { Host } from '../host';
import { editingOf } from '../editing';

export function installHandlers(host: Host): Handlers<typeof installMethods> {
  return {
    async 'install.read'(source, { signal }) {
      if ('name' in source) return { json: await host.registry.entry(source.name, signal) };
      return readServerFile(source.path);
    },
    async 'install.plan'(request) {
      // Loaded late, because it brings the whole installer, which few hosts ever use.
      const { planInstall } = await import('#core/registry/install/plan');
      return planInstall(request, host.services, await editingOf(host).files.of(request.project));
    },
  };
}
