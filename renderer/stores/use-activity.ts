import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import type { ActivityEvent, ActivityKind } from '#shared/activity';
import { onActivity } from './host';
import { useQuery, type Query } from './use-query';

/** A batch of this size may have been cut short by the host. The cut is at its end, so no gap in the ids shows it. */
const FLOOD = 100;

interface ActivityFilter {
  server?: string;
  kinds: ActivityKind[];
  limit: number;
}

/** The newest events that match, oldest first: the stored ones, then each new one as it happens. */
export function useActivity(filter: ActivityFilter): Query<ActivityEvent[]> {
  const { server, kinds, limit } = filter;
  const key = JSON.stringify(filter);
  const [live, setLive] = useState<{ key: string; events: ActivityEvent[] }>({ key, events: [] });
  const [refills, setRefills] = useState(0);
  const stored = useQuery('activity.list', filter, refills);

  const receive = useEffectEvent((batch: ActivityEvent[]) => {
    const fresh = batch.filter(
      (event) => kinds.includes(event.kind) && (server === undefined || event.server === server),
    );
    if (fresh.length === 0) return;
    setLive((before) => ({
      key,
      events: [...(before.key === key ? before.events : []), ...fresh].slice(-limit),
    }));
  });

  useEffect(() => {
    let refill: number | undefined;
    const stop = onActivity((batch) => {
      // What the host may have left out is read back, once a second at most.
      if (batch.length >= FLOOD)
        refill ??= window.setTimeout(() => {
          refill = undefined;
          setRefills((count) => count + 1);
        }, 1000);

      receive(batch);
    });
    return () => {
      stop();
      window.clearTimeout(refill);
    };
  }, []);

  const older = stored.state === 'ready' ? stored.data : null;
  const data = useMemo(() => {
    const newest = older?.at(-1)?.id ?? -1;
    const newer = live.key === key ? live.events.filter(({ id }) => id > newest) : [];
    return [...(older ?? []), ...newer].slice(-limit);
  }, [older, live, key, limit]);

  return stored.state === 'ready' ? { ...stored, data } : stored;
}
