import type { Handlers } from '#shared/contract/declare';
import type { registryMethods } from '#shared/contract/registry';
import type { Host } from '../host';

export function registryHandlers({ registry }: Host): Handlers<typeof registryMethods> {
  return {
    async 'registry.search'({ query, limit }) {
      const { hits, index } = await registry.search(query, limit);
      return { results: hits.map(({ server: _, ...entry }) => ({ ...entry, installed: false })), index };
    },
    'registry.sync': (_, { signal, report }) => registry.sync(signal, report),
  };
}
