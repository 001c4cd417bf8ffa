import { CircleDashed } from 'lucide-react';
import type { ReactNode } from 'react';
import { spanOf, type LifespanView } from '#shared/lifespan';
import { useT } from '../../../stores/language';
import { Callout } from '../../../ui/callout';

/** Why a server is not running although it is on, and what starts it. */
export function IdleCallout({ lifespan: { lazy, idleSeconds } }: { lifespan: LifespanView }): ReactNode {
  const t = useT();
  const why =
    !lazy && idleSeconds
      ? t('server:idle.timedOut', { time: spanOf(idleSeconds) })
      : t(lazy ? 'server:idle.lazy' : 'server:idle.plain');
  return (
    <Callout icon={CircleDashed} title={why}>
      {t('server:idle.about')}
    </Callout>
  );
}
