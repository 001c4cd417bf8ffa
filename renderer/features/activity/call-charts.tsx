import { type ReactNode } from 'react';
import { CHART_RANGES, type CallChart, type ChartRange } from '#shared/history';
import type { ServerView } from '#shared/server';
import { useSlice } from '../../stores/host';
import { Kept, useKept } from '../../stores/kept';
import { useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { useFormat } from '../../ui/format';
import { Row, Stat, Text } from '../../ui/layout';
import { onDemand } from '../../ui/on-demand';
import { Card } from '../../ui/page';
import { Loaded } from '../../ui/states';
import { Segmented } from '../../ui/tabs';
import styles from './charts.module.css';
import { ServerMemory } from './server-memory';
import { useMoment } from '../../ui/use-moment';
import { useRenewal } from './use-usage';

const TimeChart = onDemand(async () => (await import('./time-chart')).TimeChart);

/** A longer range takes longer to add up, and a new call changes it less. */
const RENEW_MS: Record<ChartRange, number> = { hour: 2000, day: 5000, week: 30_000, month: 30_000 };

/** One for all servers, so that they can be compared. */
const RANGE = new Kept<ChartRange>('hour');

/** A server's calls, errors and durations over time, and its memory now. It takes a whole row. */
export function CallCharts({ server }: { server: ServerView }): ReactNode {
  const t = useT();
  const [range, setRange] = useKept(RANGE);
  const revision = `${useSlice('history').revision} ${useRenewal(server.stats.calls, RENEW_MS[range])}`;
  const chart = useQuery('history.chart', { server: server.name, range }, revision);
  return (
    <Card
      title={t('activity:chart.title')}
      actions={
        <Segmented
          label={t('activity:chart.period')}
          value={range}
          onChange={setRange}
          options={CHART_RANGES.map((value) => ({ value, label: t(`activity:chart.range.${value}`) }))}
        />
      }
    >
      <Figures server={server} total={chart.state === 'ready' ? chart.data.total : undefined} />
      <Loaded query={chart}>
        {(data) =>
          data.total.calls > 0 ? (
            <Charts chart={data} range={range} />
          ) : (
            <Text tone="neutral">{t('activity:chart.none')}</Text>
          )
        }
      </Loaded>
    </Card>
  );
}

function Figures({ server, total }: { server: ServerView; total?: CallChart['total'] }): ReactNode {
  const t = useT();
  const format = useFormat();
  const duration = (ms: number | null = null): string => (ms === null ? '–' : format.duration(ms));
  return (
    <Row>
      <Stat label={t('activity:chart.calls')}>{total ? format.number(total.calls) : '–'}</Stat>
      <Stat label={t('activity:chart.errors')}>
        <Text tone={total?.errors ? 'danger' : undefined}>{total ? format.number(total.errors) : '–'}</Text>
      </Stat>
      <Stat label="p50">{duration(total?.p50)}</Stat>
      <Stat label="p95">{duration(total?.p95)}</Stat>
      {server.transport === 'stdio' && (
        <Stat label={t('activity:memoryNow')}>
          <ServerMemory server={server} />
        </Stat>
      )}
    </Row>
  );
}

function Charts({ chart: { steps, stepMs }, range }: { chart: CallChart; range: ChartRange }): ReactNode {
  const t = useT();
  const format = useFormat();
  const shared = {
    moments: steps.map(({ start }) => start),
    stepMs,
    writeTick: useMoment(range === 'hour' || range === 'day' ? 'minute' : 'day'),
    writeMoment: useMoment('dayAndMinute'),
  };
  return (
    <div className={styles.charts}>
      <TimeChart
        {...shared}
        title={t('activity:chart.callsOverTime')}
        writeValue={format.compact}
        series={[
          {
            label: t('activity:chart.calls'),
            colour: '--accent-solid',
            shape: 'bars',
            values: steps.map(({ calls }) => calls),
          },
          {
            label: t('activity:chart.errors'),
            colour: '--danger',
            shape: 'bars',
            values: steps.map(({ errors }) => errors),
          },
        ]}
      />
      <TimeChart
        {...shared}
        title={t('activity:chart.durationOverTime')}
        writeValue={format.duration}
        series={[
          { label: 'p50', colour: '--accent', shape: 'line', values: steps.map(({ p50 }) => p50) },
          { label: 'p95', colour: '--warning', shape: 'dashes', values: steps.map(({ p95 }) => p95) },
        ]}
      />
    </div>
  );
}
