import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { worstBreaker } from '#shared/health';
import type { ServerView } from '#shared/server';
import { useT } from '../../../stores/language';
import { ActionButton } from '../../../ui/button';
import { Stack, Text } from '../../../ui/layout';
import { Card } from '../../../ui/page';
import { Countdown } from '../../../ui/time';
import { resetBreaker } from '../../servers/actions';
import { BREAKER_TONES, hasNews } from '../../servers/indicators';
import styles from './overview.module.css';

const STAGES = ['closed', 'open', 'half-open'] as const;

export function BreakerCard({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const breaker = worstBreaker(server);
  const { state, failures, threshold, probeAt } = breaker;
  if (!hasNews(breaker))
    return (
      <Card title={t('server:breaker.title')}>
        <Text tone="neutral">{t('server:breaker.quiet', { count: threshold })}</Text>
      </Card>
    );
  const reset = (
    <ActionButton small action={() => resetBreaker(server.name)}>
      {t('server:breaker.reset')}
    </ActionButton>
  );
  return (
    <Card title={t('server:breaker.title')} actions={reset}>
      <ol className={styles.stages}>
        {STAGES.map((stage, index) => (
          <li key={stage} aria-current={stage === state && 'step'} data-tone={BREAKER_TONES[stage]}>
            {index > 0 && <ArrowRight />}
            <span>{t(`servers:breaker.${stage}`)}</span>
          </li>
        ))}
      </ol>
      <Stack gap={2}>
        {/* Each failed test adds to the count, so it may pass the threshold. */}
        <Text>
          {t(state === 'closed' && failures < threshold ? 'server:breaker.count' : 'server:breaker.total', {
            failures,
            threshold,
          })}
        </Text>
        <Text tone="neutral">
          {state === 'closed' ? (
            t('server:breaker.passing')
          ) : state === 'open' && probeAt !== null ? (
            <Countdown until={probeAt} text="servers:breaker.refusing" />
          ) : (
            t('servers:breaker.probing')
          )}
        </Text>
      </Stack>
    </Card>
  );
}
