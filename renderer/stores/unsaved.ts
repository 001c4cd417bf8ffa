import { useEffect } from 'react';
import { create } from 'zustand';
import { client } from './client';
import { useT, type Translate } from './language';
import { toastError } from './toasts';

/** Says where a piece of unsaved input is, so that the user can go back to it. */
export type UnsavedName = (t: Translate) => string;

const useUnsaved = create<ReadonlyMap<unknown, UnsavedName[]>>(() => new Map());

/** Replaces all that `holder` has unsaved. */
export function reportUnsaved(holder: unknown, names: UnsavedName[]): void {
  const all = new Map(useUnsaved.getState());
  if (names.length > 0) all.set(holder, names);
  else if (!all.delete(holder)) return;
  useUnsaved.setState(all, true);
}

/** Makes closing the window and quitting ask first, while anything is unsaved. */
export function useWindowGuard(): void {
  const t = useT();
  const names = useUnsaved((all) =>
    [...all.values()].flatMap((own) => own.map((name) => name(t))).join('\n'),
  );
  useEffect(() => {
    if (names === '') return;
    const saved = new AbortController();
    const { signal } = saved;
    client
      .call('desktop.guardUnsaved', { names }, { signal })
      .catch((error: unknown) => signal.aborted || toastError(error));
    return () => saved.abort();
  }, [names]);
}
