import type { ReactNode } from 'react';
import type { CallStats } from '#shared/server';
import { useT } from '../../../stores/language';
import { useFormat } from '../../../ui/format';
import { Row, Stat, Text } from '../../../ui/layout';
import { Sparkline } from '../../../ui/meter';
import { Card } from '../../../ui/page';

export function CallsCard({ stats: { calls, errors, p50, p95, recent } }: { stats: CallStats }): ReactNode {
  const t = useT();
  const format = useFormat();
  return (
    <Card title={t('server:calls.title')}>
      <Row>
        <Stat label={t('server:calls.total')}>{format.number(calls)}</Stat>
        <Stat label={t('server:calls.errors')}>
          <Text tone={errors > 0 ? 'danger' : undefined}>{format.number(errors)}</Text>
        </Stat>
        <Stat label="p50">{p50 === null ? '–' : format.duration(p50)}</Stat>
        <Stat label="p95">{p95 === null ? '–' : format.duration(p95)}</Stat>
      </Row>
      {recent.length > 0 ? (
        <Sparkline label={t('servers:recentCalls', { count: recent.length })} values={recent} height={44} />
      ) : (
        <Text tone="neutral">{t('server:calls.none')}</Text>
      )}
    </Card>
  );
}
