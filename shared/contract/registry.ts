import { z } from 'zod';
import {
  MOST_RESULTS,
  type EntryPreview,
  type IndexState,
  type RegistryResult,
  type SyncOutcome,
  type SyncProgress,
} from '../registry';
import { noInput, typed } from './declare';

export const registryMethods = {
  /** Answers from what is stored, best first, and fetches nothing. `index` says whether to ask for a sync. */
  'registry.search': {
    input: z.object({ query: z.string(), limit: z.int().min(1).max(MOST_RESULTS) }),
    output: typed<{ results: RegistryResult[]; index: IndexState }>(),
  },
  /** What a stored entry would run and ask for. It fetches nothing either. */
  'registry.preview': { input: z.object({ name: z.string() }), output: typed<EntryPreview>() },
  /** Joins the sync that is running, if one is. It stops when its last caller cancels, and the next one goes on from there. */
  'registry.sync': {
    input: noInput,
    output: typed<SyncOutcome>(),
    progress: typed<SyncProgress>(),
  },
};
