import { create } from 'zustand';
import type { ActivityEvent } from '#shared/activity';
import { followState } from '#shared/contract/follow-state';
import type { ServerView } from '#shared/server';
import type { Slices, Snapshot } from '#shared/state';
import { client } from './client';

interface HostState {
  snapshot: Snapshot | null;
  /** Why the state is no longer followed. */
  error: unknown;
}

export const useHost = create<HostState>(() => ({ snapshot: null, error: null }));

const activityListeners = new Set<(events: ActivityEvent[]) => void>();

export function followHost(): void {
  followState(client, (snapshot, activity) => {
    useHost.setState({ snapshot, error: null });
    if (activity.length > 0) for (const listener of activityListeners) listener(activity);
  }).catch((error: unknown) => useHost.setState({ error }));
}

/** Hears each batch of new events, until the function that it returns is called. */
export function onActivity(listener: (events: ActivityEvent[]) => void): () => void {
  activityListeners.add(listener);
  return () => activityListeners.delete(listener);
}

/** Whether the hooks below have a state to read. */
export function useIsReady(): boolean {
  return useHost(({ snapshot, error }) => snapshot !== null && !error);
}

function useSnapshot<Part>(select: (snapshot: Snapshot) => Part): Part {
  return useHost(({ snapshot }) => {
    if (!snapshot) throw new Error('The shell shows no page before the first snapshot.');
    return select(snapshot);
  });
}

export function useSlice<Name extends keyof Slices>(name: Name): Slices[Name] {
  return useSnapshot(({ slices }) => slices[name]);
}

/** In the order of the config file. */
export function useServers(): ServerView[] {
  return useSnapshot(({ servers }) => servers);
}

export function useServer(name: string): ServerView | undefined {
  return useSnapshot(({ servers }) => servers.find((server) => server.name === name));
}
