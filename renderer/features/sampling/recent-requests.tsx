import type { ReactNode } from 'react';
import type { SamplingRecord } from '#shared/sampling';
import { useT } from '../../stores/language';
import { useActivity } from '../../stores/use-activity';
import { Badge } from '../../ui/badge';
import { useFormat } from '../../ui/format';
import { Text } from '../../ui/layout';
import { Card } from '../../ui/page';
import { Loaded } from '../../ui/states';
import { printable } from '../../ui/text';
import { ClockTime } from '../../ui/time';
import type { Tone } from '../../ui/tone';
import styles from './sampling.module.css';

const SHOWN = 50;

const TONES: Record<SamplingRecord['outcome'], Tone> = {
  ok: 'success',
  refused: 'warning',
  error: 'danger',
  timeout: 'danger',
  cancelled: 'neutral',
};

export function RecentRequests({ server }: { server: string }): ReactNode {
  const t = useT();
  const query = useActivity({ server, kinds: ['sampling'], limit: SHOWN });
  return (
    <Card title={t('meters:recent.title')} description={t('meters:recent.description')}>
      <Loaded query={query}>
        {(events) =>
          events.length === 0 ? (
            <Text tone="neutral">{t('meters:recent.none')}</Text>
          ) : (
            <ul>
              {events
                .toReversed()
                .map((event) => event.kind === 'sampling' && <Request key={event.id} event={event} />)}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}

function Request({ event }: { event: SamplingRecord & { time: number } }): ReactNode {
  const t = useT();
  const format = useFormat();
  const { time, outcome, reason, via, model, tokens, ms, error, problem } = event;
  const answered = via === 'agent' ? t('meters:recent.viaAgent', { model: model ?? '' }) : (model ?? '');
  const said = problem ? t(problem) : error;
  // A refusal's reason is all there is to say, except where the request itself was at fault.
  const why = reason && reason !== 'invalid' ? t(`meters:reason.${reason}`) : said;
  return (
    <li className={styles.request}>
      <span className={styles.figure}>
        <ClockTime moment={time} />
      </span>
      <span>
        <Badge tone={TONES[outcome]}>{t(`meters:outcome.${outcome}`)}</Badge>
      </span>
      <Text>{via && printable(answered)}</Text>
      <span className={styles.figure}>
        {via && t('meters:recent.cost', { count: tokens, time: format.duration(ms) })}
      </span>
      {why && (
        <span className={styles.requestError}>
          <Text>{printable(why)}</Text>
        </span>
      )}
    </li>
  );
}
