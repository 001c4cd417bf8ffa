import { CircleDashed, Zap, ZapOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ActivityEvent } from '#shared/activity';
import { useT } from '../../../stores/language';
import { useActivity } from '../../../stores/use-activity';
import { Indicator } from '../../../ui/badge';
import { Text } from '../../../ui/layout';
import { Card } from '../../../ui/page';
import { Loaded } from '../../../ui/states';
import { ClockTime } from '../../../ui/time';
import { BREAKER_TONES, STATE_LOOKS } from '../../servers/indicators';
import styles from './overview.module.css';

export function TimelineCard({ name }: { name: string }): ReactNode {
  const t = useT();
  const events = useActivity({ server: name, kinds: ['state', 'breaker'], limit: 50 });
  return (
    <Card title={t('server:timeline.title')}>
      <Loaded query={events}>
        {(list) =>
          list.length === 0 ? (
            <Text tone="neutral">{t('server:timeline.none')}</Text>
          ) : (
            <ol className={styles.timeline} tabIndex={0} aria-label={t('server:timeline.title')}>
              {list.toReversed().map((event) => (
                <li key={event.id}>
                  <div>
                    <Change event={event} />
                  </div>
                  <ClockTime moment={event.time} />
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
    </Card>
  );
}

function Change({ event }: { event: ActivityEvent }): ReactNode {
  const t = useT();
  if (event.kind === 'breaker')
    return (
      <Indicator tone={BREAKER_TONES[event.state]} icon={event.state === 'closed' ? Zap : ZapOff}>
        {t(`server:breaker.is.${event.state}`)}
      </Indicator>
    );
  if (event.kind !== 'state') return null;
  const { tone, icon } = STATE_LOOKS[event.state];
  return (
    <>
      <Indicator tone={tone} icon={icon === 'busy' ? CircleDashed : icon}>
        {t(`servers:state.${event.state}`)}
      </Indicator>
      {event.failure && <p>{t(event.failure.summary)}</p>}
    </>
  );
}
