import type { ReactNode } from 'react';
import { REFUSAL_REASONS, type SamplingView } from '#shared/sampling';
import type { ServerView } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import { useT } from '../../stores/language';
import { Badge } from '../../ui/badge';
import { Row, Stack, Stat, Text } from '../../ui/layout';
import { Meter } from '../../ui/meter';
import { Card } from '../../ui/page';
import { Countdown } from '../../ui/time';
import type { Tone } from '../../ui/tone';
import { SamplingSwitch } from './limits-card';
import styles from './sampling.module.css';

const NEARLY_FULL = 0.8;

const toneOf = (used: number, limit: number): Tone =>
  used >= limit ? 'danger' : used >= NEARLY_FULL * limit ? 'warning' : 'accent';

export function WindowMeter({ sampling: { used, max_rpm } }: { sampling: SamplingView }): ReactNode {
  const t = useT();
  return <Meter label={t('meters:window')} value={used} max={max_rpm} tone={toneOf(used, max_rpm)} />;
}

export function UsageCard({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const { name, sampling } = server;
  const { used, max_rpm, next_slot_at, tokens_today, max_tokens_per_day, refusals_today } = sampling;
  const refusals = REFUSAL_REASONS.flatMap((reason) => {
    const number = refusals_today[reason];
    return number ? [{ reason, number }] : [];
  });
  return (
    <Card title={serverTitle(name)} actions={<SamplingSwitch server={server} />}>
      <div className={styles.halves}>
        <Stack gap={4}>
          <Stat label={t('meters:window')}>{t('meters:used', { used, limit: max_rpm })}</Stat>
          <WindowMeter sampling={sampling} />
          <Text small tone="neutral">
            {next_slot_at === null ? (
              t('meters:allFree')
            ) : (
              <Countdown until={next_slot_at} text="meters:nextSlot" />
            )}
          </Text>
        </Stack>
        <Stack gap={4}>
          <Stat label={t('meters:tokens')}>
            {t('meters:used', { used: tokens_today, limit: max_tokens_per_day })}
          </Stat>
          <Meter
            label={t('meters:tokens')}
            value={tokens_today}
            max={max_tokens_per_day}
            tone={toneOf(tokens_today, max_tokens_per_day)}
          />
          <Text small tone="neutral">
            {t('meters:requests', { count: sampling.requests_today })}
          </Text>
        </Stack>
      </div>
      {refusals.length > 0 && (
        <Row wrap gap={6}>
          <Text small tone="neutral">
            {t('meters:refusedToday')}
          </Text>
          {refusals.map(({ reason, number }) => (
            <Badge key={reason} tone="warning">
              {t('meters:refusals', { reason: t(`meters:reason.${reason}`), number })}
            </Badge>
          ))}
        </Row>
      )}
    </Card>
  );
}
