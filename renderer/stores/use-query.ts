import { useEffect, useEffectEvent, useState } from 'react';
import type { InputOf, MethodName, OutputOf } from '#shared/contract/index';
import { client } from './client';

type Settled<Data> = { state: 'failed'; error: unknown } | { state: 'ready'; data: Data };

export type Query<Data> = ({ state: 'loading' } | Settled<Data>) & { reload: () => void };

/**
 * Reads from the host, again whenever `input` or `revision` changes, and cancels on unmount.
 * The last answer stays on show while the same input is read again.
 */
export function useQuery<Name extends MethodName>(
  method: Name,
  input: InputOf<Name>,
  revision?: string | number,
): Query<OutputOf<Name>> {
  const question = JSON.stringify([method, input]);
  const [reloads, setReloads] = useState(0);
  const [last, setLast] = useState<{ question: string; answer: Settled<OutputOf<Name>> }>();
  const ask = useEffectEvent((signal: AbortSignal) => client.call(method, input, { signal }));

  useEffect(() => {
    const controller = new AbortController();
    const settle = (answer: Settled<OutputOf<Name>>): void => {
      if (!controller.signal.aborted) setLast({ question, answer });
    };
    ask(controller.signal).then(
      (data) => settle({ state: 'ready', data }),
      (error: unknown) => settle({ state: 'failed', error }),
    );
    return () => controller.abort();
  }, [question, revision, reloads]);

  const reload = (): void => setReloads((count) => count + 1);
  return last?.question === question ? { ...last.answer, reload } : { state: 'loading', reload };
}
