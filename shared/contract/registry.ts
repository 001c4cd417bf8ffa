import { z } from 'zod';
import {
  MOST_RESULTS,
  type IndexState,
  type RegistryResult,
  type SyncOutcome,
  type SyncProgress,
} from '../registry';
import { typed, workplace } from './declare';

export const registryMethods = {
  /** Answers from what is stored, best first, and fetches nothing. `index` says whether to ask for a sync. */
  'registry.search': {
    input: workplace.extend({ query: z.string(), limit: z.int().min(1).max(MOST_RESULTS) }),
    output: typed<{ results: RegistryResult[]; index: IndexState }>(),
  },
  /** Joins the sync that is running, if one is. It stops when its last caller cancels, and the next one goes on from there. */
  'registry.sync': {
    input: z.object({}),
    output: typed<SyncOutcome>(),
    progress: typed<SyncProgress>(),
  },
};
