import type { ReactNode } from 'react';
import { daysBetween, KEPT_DAYS, type Usage } from '#shared/usage';
import { useT, type Translate } from '../../stores/language';
import { Text } from '../../ui/layout';
import styles from './period-note.module.css';
import { periodText } from './use-usage';

function periodOf(t: Translate, usage: Usage | null | undefined): string {
  if (!usage) return t(usage === null ? 'servers:period.unknown' : 'servers:period.counting');
  const { since, until } = usage;
  const span = periodText(t, since, until);
  return t(daysBetween(since, until) < KEPT_DAYS ? 'servers:period.short' : 'servers:period.whole', { span });
}

/** The foot of a table that counts calls: it says over what time. */
export function PeriodNote({
  usage,
  children,
}: {
  usage: Usage | null | undefined;
  children?: ReactNode;
}): ReactNode {
  const t = useT();
  return (
    <div className={styles.period}>
      <Text small truncate tone="neutral">
        {periodOf(t, usage)}
      </Text>
      {children}
    </div>
  );
}
