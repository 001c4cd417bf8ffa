import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { RegistryApi } from '#core/registry/api';
import type { RegistryIndex } from '#core/registry/registry';
import { StoredIndex } from '#core/registry/stored-index';
import { systemClock } from '../host/system-clock';
import { createNetwork } from '../network/network';
import { SqliteStore } from './sqlite-store';

/** The index of `source`, in this process. Each source has a file of its own, so no entry can pass for another's. */
export function openIndex(
  home: string,
  source: string,
  env: NodeJS.ProcessEnv,
  clock = systemClock,
): RegistryIndex {
  const digest = createHash('sha256').update(source).digest('hex').slice(0, 16);
  const store = new SqliteStore(join(home, 'registry', `${digest}.db`));
  return new StoredIndex({ api: new RegistryApi(source, createNetwork(env).fetch, clock), store, clock });
}
