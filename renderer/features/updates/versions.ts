import { useEffect } from 'react';
import { create } from 'zustand';
import { lazy } from '#shared/lazy';
import type { ServerView } from '#shared/server';
import type { VersionView } from '#shared/updates';
import { client } from '../../stores/client';
import { toastError } from '../../stores/toasts';

const useVersions = create<{ views: VersionView[] }>(() => ({ views: [] }));

/** From the first server with a package until the window closes. */
const watch = lazy(() =>
  client
    .call('updates.watch', {}, { onProgress: (views) => useVersions.setState({ views }) })
    .catch(toastError),
);

export const useVersionOf = (id: string): VersionView | undefined =>
  useVersions(({ views }) => views.find(({ server }) => server === id));

/** The same, and starts watching. */
export function useVersion(server: ServerView): VersionView | undefined {
  const hasPackage = server.package !== null;
  useEffect(() => {
    if (hasPackage) void watch();
  }, [hasPackage]);
  return useVersionOf(server.name);
}
