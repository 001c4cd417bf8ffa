import type { ReactNode } from 'react';
import { conditionOf } from '#shared/health';
import type { ServerView } from '#shared/server';
import { useT } from '../../stores/language';
import { Text } from '../../ui/layout';
import { Countdown } from '../../ui/time';

/** When a server will start or stop by itself, or how many instances share its state. Nothing for one that simply runs. */
export function LifespanHint({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const {
    status,
    lifespan: { next },
    instances,
  } = server;
  if (instances.length > 1) {
    const count = instances.length;
    const state = conditionOf(server).status.state;
    const alike = instances.filter((instance) => instance.status.state === state).length;
    return (
      <Text small tone="neutral">
        {t(alike < count ? 'servers:instances.some' : 'servers:instances.all', { alike, total: count })}
      </Text>
    );
  }
  if (status.state !== 'idle' && !next) return null;
  return (
    <Text small tone="neutral">
      {next ? (
        <Countdown until={next.at} text={`servers:lifespan.${next.event}`} after="servers:lifespan.putOff" />
      ) : (
        t('servers:lifespan.onUse')
      )}
    </Text>
  );
}
