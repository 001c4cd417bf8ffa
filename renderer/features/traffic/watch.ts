import { create } from 'zustand';
import { followTraffic } from '#shared/contract/follow-traffic';
import type { TrafficBatch } from '#shared/traffic';
import { client } from '../../stores/client';
import { useRoute } from '../../stores/navigation';
import { withEntries, type TrafficExchange } from './exchanges';

interface Watched {
  exchanges: TrafficExchange[];
  /** Messages that came faster than the window took them. */
  dropped: number;
  /** `null` until recording is on. */
  isKept: boolean | null;
  failure: { error: unknown } | null;
}

const NOTHING: Watched = { exchanges: [], dropped: 0, isKept: null, failure: null };

export const useTraffic = create<Watched>(() => NOTHING);

let watching: { name: string; controller: AbortController } | undefined;

function take({ entries, dropped, isKept }: TrafficBatch): void {
  const before = useTraffic.getState();
  if (entries.length === 0 && isKept === before.isKept) return;
  const exchanges = withEntries(before.exchanges, entries);
  useTraffic.setState({ exchanges, dropped: before.dropped + dropped, isKept });
}

function stopWatching(): void {
  watching?.controller.abort();
  watching = undefined;
  useTraffic.setState(NOTHING);
}

/** Watches until the server's page is left, so that what is done on its other tabs is recorded too. */
export function watchTraffic(name: string): void {
  if (watching?.name === name && !useTraffic.getState().failure) return;
  stopWatching();
  watching = { name, controller: new AbortController() };
  const { signal } = watching.controller;
  followTraffic(client, name, take, signal).catch((error: unknown) => {
    if (!signal.aborted) useTraffic.setState({ failure: { error } });
  });
}

useRoute.subscribe((route) => {
  if (watching && (route.page !== 'server' || route.name !== watching.name)) stopWatching();
});

export async function clearTraffic(name: string): Promise<void> {
  await client.call('traffic.clear', { name });
  useTraffic.setState({ exchanges: [], dropped: 0 });
}
