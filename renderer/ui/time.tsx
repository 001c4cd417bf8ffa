import { useEffect, useState, type ReactNode } from 'react';
import { spanOf } from '#shared/lifespan';
import type { PhraseValues } from '#shared/message';
import { useT, type TextKey } from '../stores/language';
import { useFormat } from './format';
import { useMoment } from './use-moment';

/** The present moment, renewed every `interval` ms. */
export function useNow(interval: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), interval);
    return () => clearInterval(timer);
  }, [interval]);
  return now;
}

interface CountdownProps {
  until: number;
  /** A sentence whose `{{time}}` counts down. */
  text: TextKey;
  values?: PhraseValues;
  /** Takes its place when the moment has passed. */
  after?: TextKey;
}

export function Countdown({ until, text, values, after }: CountdownProps): ReactNode {
  const t = useT();
  const left = Math.max(0, Math.ceil((until - useNow(250)) / 1000));
  const unit = left < 100 ? 1 : left < 100 * 60 ? 60 : 3600;
  const time = spanOf(Math.round(left / unit) * unit);
  return <span role="timer">{t(left === 0 && after ? after : text, { ...values, time })}</span>;
}

/** "5 min. ago", with the exact moment on hover. */
export function RelativeTime({ moment }: { moment: number }): ReactNode {
  const format = useFormat();
  const t = useT();
  const now = useNow(15_000);
  return (
    <time dateTime={new Date(moment).toISOString()} title={format.dateTime(moment)}>
      {format.ago(now - moment) ?? t('common:justNow')}
    </time>
  );
}

/** The time of day, and the day too unless that is today. */
export function ClockTime({ moment }: { moment: number }): ReactNode {
  const format = useFormat();
  const withDay = useMoment();
  const isToday = new Date(useNow(60_000)).toDateString() === new Date(moment).toDateString();
  return (
    <time dateTime={new Date(moment).toISOString()} title={format.dateTime(moment)}>
      {isToday ? format.time(moment) : withDay(moment)}
    </time>
  );
}
