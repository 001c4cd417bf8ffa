import { say, type Message } from './message';

/** When a server starts and stops by itself. */
export interface LifespanView {
  lazy: boolean;
  idleSeconds: number | null;
  maxSeconds: number | null;
  /** What ends the running connection first. A call that is under way then puts it off. */
  next: { event: 'stop' | 'restart'; at: number } | null;
}

/** In the largest unit that it is a whole number of. */
export function spanOf(seconds: number): Message {
  if (seconds === 0 || seconds % 60 !== 0) return say('desktop:span.seconds', { seconds });
  if (seconds % 3600 !== 0) return say('desktop:span.minutes', { minutes: seconds / 60 });
  return say('desktop:span.hours', { hours: seconds / 3600 });
}

/** One sentence for each of the entry's `lazy`, `idle_timeout_seconds` and `max_lifetime_seconds`. */
export function lifespanRules({ lazy, idleSeconds, maxSeconds }: LifespanView): Message[] {
  const aged = lazy ? 'desktop:lifespan.stopsAged' : 'desktop:lifespan.restartsAged';
  return [
    ...(lazy ? [say('desktop:lifespan.lazy')] : []),
    ...(idleSeconds ? [say('desktop:lifespan.stopsIdle', { time: spanOf(idleSeconds) })] : []),
    ...(maxSeconds ? [say(aged, { time: spanOf(maxSeconds) })] : []),
  ];
}
