import { useEffect, useEffectEvent, useState } from 'react';
import { daysBetween, type Usage } from '#shared/usage';
import { useServers, useSlice } from '../../stores/host';
import type { Translate } from '../../stores/language';
import { useQuery } from '../../stores/use-query';

const MINUTE_MS = 60_000;
const RENEW_MS = 3000;

/** Changes at a calm pace while `count` grows, and once a minute so that a period moves on. */
export function useRenewal(count: number, everyMs: number): string {
  const stamp = (): string => `${count} ${Math.floor(Date.now() / MINUTE_MS)}`;
  const [renewal, setRenewal] = useState(stamp);
  const renew = useEffectEvent(() => setRenewal(stamp()));
  useEffect(() => {
    const timer = setInterval(renew, everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return renewal;
}

/** Each server's use, kept up to date. `undefined` until it is counted, and `null` if the history cannot be read. */
export function useUsage(): Usage | null | undefined {
  const servers = useServers();
  const calls = servers.reduce((sum, { stats }) => sum + stats.calls, 0);
  const on = servers.flatMap(({ name, status }) => (status.state === 'disabled' ? [] : [name]));
  const revision = [useSlice('history').revision, useRenewal(calls, RENEW_MS), servers.length, ...on].join();
  const query = useQuery('history.usage', {}, revision);
  if (query.state === 'loading') return undefined;
  return query.state === 'ready' ? query.data : null;
}

/** "30 days", or "less than a day". */
export function periodText(t: Translate, since: number, until: number): string {
  const count = daysBetween(since, until);
  return count === 0 ? t('activity:span.short') : t('activity:span.days', { count });
}
