import { create } from 'zustand';
import type { OutputOf } from '#shared/contract/index';
import type { Message } from '#shared/message';
import { client } from '../../stores/client';
import { sentenceOf } from '../../stores/language';

export const SHOWN_RESULTS = 50;
/** While a sync runs, results that moved at every page could not be read. */
const REFRESH_MS = 1000;

export type Sync =
  | { state: 'idle'; skipped: number }
  | { state: 'running'; received: number; stop: () => void }
  | { state: 'stopped' }
  | { state: 'failed'; failure: Message };

interface Search {
  query: string;
  /** The name of the result that the user picked. */
  picked: string | null;
  /** The last answer, which stays on show during typing. */
  answer: (OutputOf<'registry.search'> & { query: string }) | null;
  error: unknown;
  sync: Sync;
}

const IDLE: Sync = { state: 'idle', skipped: 0 };

/** It outlasts the page, so that a first sync goes on while the user looks elsewhere. */
export const useSearch = create<Search>(() => ({
  query: '',
  picked: null,
  answer: null,
  error: null,
  sync: IDLE,
}));

let asking: AbortController | undefined;

/** Reads the index. With `maySync`, a search also begins a sync that is due, unless one has failed or was stopped. */
export async function refresh(maySync = false): Promise<void> {
  asking?.abort();
  asking = new AbortController();
  const { signal } = asking;
  const { query } = useSearch.getState();
  try {
    const answer = await client.call('registry.search', { query, limit: SHOWN_RESULTS }, { signal });
    useSearch.setState({ answer: { ...answer, query }, error: null });
    const isWanted = maySync && answer.index.isDue && query.trim() !== '';
    if (isWanted && useSearch.getState().sync.state === 'idle') void startSync();
  } catch (error) {
    if (!signal.aborted) useSearch.setState({ answer: null, error });
  }
}

export function setQuery(query: string): void {
  useSearch.setState({ query, picked: null });
  void refresh(true);
}

export async function startSync(): Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;
  const stop = (): void => {
    controller.abort();
    useSearch.setState({ sync: { state: 'stopped' } });
  };
  let refreshedAt = -Infinity;
  const onProgress = ({ received }: { received: number }): void => {
    useSearch.setState({ sync: { state: 'running', received, stop } });
    if (performance.now() - refreshedAt < REFRESH_MS) return;
    refreshedAt = performance.now();
    void refresh();
  };
  useSearch.setState({ sync: { state: 'running', received: 0, stop } });
  const { failure, skipped } = await client
    .call('registry.sync', {}, { signal, onProgress })
    .catch((error: unknown) => ({ failure: sentenceOf(error), skipped: 0 }));
  // First, so that "nothing matches" is not said of results that are about to come.
  await refresh();
  if (!signal.aborted)
    useSearch.setState({ sync: failure ? { state: 'failed', failure } : { state: 'idle', skipped } });
}

/** Coming back to the page gives a registry that failed another try. */
export function forgetFailure(): void {
  if (useSearch.getState().sync.state === 'failed') useSearch.setState({ sync: IDLE });
}
