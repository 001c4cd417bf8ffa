import type { Handlers } from '#shared/contract/declare';
import type { registryMethods } from '#shared/contract/registry';
import type { JsonObject } from '#shared/json';
import type { Host } from '../host';

type Recognise = (server: JsonObject) => string | undefined;

export function registryHandlers({ registry, fleet }: Host): Handlers<typeof registryMethods> {
  // Every key that is typed is a search, and the config changes far less often.
  let recognise: Promise<Recognise> | undefined;
  fleet.reconciled.on(() => (recognise = undefined));

  async function readConfig(): Promise<Recognise> {
    const { installedIn } = await import('#core/registry/installed');
    const entries = fleet.ids.flatMap((id) => {
      const entry = fleet.entryOf(id);
      return entry ? [[id, entry] as const] : [];
    });
    return installedIn(new Map(entries));
  }

  return {
    async 'registry.search'({ query, limit }) {
      const { hits, index } = await registry.search(query, limit);
      const idOf = await (recognise ??= readConfig());
      return {
        results: hits.map(({ server, ...hit }) => ({ ...hit, installedAs: idOf(server) ?? null })),
        index,
      };
    },
    'registry.preview': ({ name }) => registry.preview(name),
    'registry.sync': (_, { signal, report }) => registry.sync(signal, report),
  };
}
