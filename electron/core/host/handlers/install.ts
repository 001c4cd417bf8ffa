import type { Handlers } from '#shared/contract/declare';
import type { installMethods } from '#shared/contract/install';
import type { Host } from '../host';

export function installHandlers(host: Host): Handlers<typeof installMethods> {
  return {
    async 'install.read'(source, { signal }) {
      if ('name' in source) return { json: await host.registry.entry(source.name, signal) };
      const { readServerFile } = await import('#core/registry/install/server-json');
      return readServerFile(source.path);
    },
    async 'install.plan'(request) {
      const { planInstall } = await import('#core/registry/install/plan');
      return planInstall(request, host.services, await (await host.editing()).files.of(request.project));
    },
  };
}
