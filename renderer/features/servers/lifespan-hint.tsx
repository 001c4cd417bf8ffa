import type { ReactNode } from 'react';
import type { ServerView } from '#shared/server';
import { useT } from '../../stores/language';
import { Text } from '../../ui/layout';
import { Countdown } from '../../ui/time';

/** When a server will start or stop by itself, in a few words. Nothing for one that simply runs. */
export function LifespanHint({ server: { status, lifespan } }: { server: ServerView }): ReactNode {
  const t = useT();
  const { next } = lifespan;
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
