import { useEffect, useRef, useState } from 'react';
import type { InputOf, MethodName, OutputOf, ProgressOf } from '#shared/contract/index';
import { client } from './client';

const MOST_REPORTS = 50;

export type ActionStatus<Name extends MethodName> =
  | { state: 'idle' }
  /** The latest reports of progress, oldest first. */
  | { state: 'running'; reports: ProgressOf<Name>[] }
  | { state: 'done'; result: OutputOf<Name> }
  | { state: 'failed'; error: unknown }
  | { state: 'cancelled' };

export interface Action<Name extends MethodName> {
  status: ActionStatus<Name>;
  /** Cancels the run before it. Resolves with how this one ended, and never rejects. */
  run: (input: InputOf<Name>) => Promise<ActionStatus<Name>>;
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

  const run: Action<Name>['run'] = async (input) => {
    let reports: ProgressOf<Name>[] = [];
    stop({ state: 'running', reports });
    running.current = new AbortController();
    const { signal } = running.current;
    const report = (progress: ProgressOf<Name>): void => {
      reports = [...reports, progress].slice(-MOST_REPORTS);
      setStatus({ state: 'running', reports });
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
