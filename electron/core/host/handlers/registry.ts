import type { Handlers } from '#shared/contract/declare';
import type { registryMethods } from '#shared/contract/registry';
import { namesBySource } from '#core/registry/installed';
import type { Host } from '../host';

export function registryHandlers({ registry, fleet }: Host): Handlers<typeof registryMethods> {
  // Every key that is typed is a search, and the config changes far less often.
  let installed: Map<string, string> | undefined;
  fleet.reconciled.on(() => (installed = undefined));

  function readConfig(): Map<string, string> {
    const entries = fleet.ids.flatMap((id) => {
      const entry = fleet.entryOf(id);
      return entry ? [[id, entry] as const] : [];
    });
    return namesBySource(new Map(entries));
  }

  return {
    async 'registry.search'({ query, limit }) {
      const { hits, index } = await registry.search(query, limit);
      const ids = (installed ??= readConfig());
      return {
        results: hits.map(({ sources, ...hit }) => ({
          ...hit,
          installedAs: sources.flatMap((source) => ids.get(source) ?? [])[0] ?? null,
        })),
        index,
      };
    },
    'registry.preview': ({ name }) => registry.preview(name),
    'registry.sync': (_, { signal, report }) => registry.sync(signal, report),
  };
}
