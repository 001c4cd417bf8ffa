import { useEffect, useState } from 'react';

const PAUSE_MS = 300;

/**
 * The answer of `check` once typing pauses. Memoise `check`: a new one is run again, and until it answers the
 * last answer stays, so that errors do not flicker. A check that fails gives none; saving will say why.
 */
export function useCheck<Answer>(check: (signal: AbortSignal) => Promise<Answer>): Answer | undefined {
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => {
    const controller = new AbortController();
    const settle = (next?: Answer): void => {
      if (!controller.signal.aborted) setAnswer(next);
    };
    const timer = setTimeout(() => void check(controller.signal).then(settle, () => settle()), PAUSE_MS);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [check]);
  return answer;
}
