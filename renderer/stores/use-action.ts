import { useEffect, useRef, useState } from 'react';
import type { InputOf, MethodName, OutputOf, ProgressOf } from '#shared/contract/index';
import { client } from './client';

export type ActionStatus<Name extends MethodName> =
  | { state: 'idle' }
  /** `progress` is the latest report. */
  | { state: 'running'; progress: ProgressOf<Name> | null }
  | { state: 'done'; result: OutputOf<Name> }
  | { state: 'failed'; error: unknown }
  | { state: 'cancelled' };

export interface Action<Name extends MethodName> {
  status: ActionStatus<Name>;
  /** Cancels the run before it. Resolves with how this one ended, and never rejects. */
  run: (input: InputOf<Name>, onProgress?: (report: ProgressOf<Name>) => void) => Promise<ActionStatus<Name>>;
  cancel: () => void;
  /** Cancels, and forgets the outcome. */
  reset: () => void;
}

/** A call that the user starts, watches and may cancel. Unmounting cancels it too. */
export function useAction<Name extends MethodName>(method: Name): Action<Name> {
  const [status, setStatus] = useState<ActionStatus<Name>>({ state: 'idle' });
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  const stop = (next: ActionStatus<Name>): void => {
    running.current?.abort();
    setStatus(next);
  };

  const run: Action<Name>['run'] = async (input, onProgress) => {
    stop({ state: 'running', progress: null });
    running.current = new AbortController();
    const { signal } = running.current;
    const report = (progress: ProgressOf<Name>): void => {
      setStatus({ state: 'running', progress });
      onProgress?.(progress);
    };
    const end = await client.call(method, input, { signal, onProgress: report }).then(
      (result): ActionStatus<Name> => ({ state: 'done', result }),
      (error: unknown): ActionStatus<Name> => ({ state: 'failed', error }),
    );
    if (signal.aborted) return { state: 'cancelled' };
    setStatus(end);
    return end;
  };

  return { status, run, cancel: () => stop({ state: 'cancelled' }), reset: () => stop({ state: 'idle' }) };
}
