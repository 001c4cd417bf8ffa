import { Archive } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ServerView } from '#shared/server';
import { COST_COLUMNS, DAYS_TO_JUDGE, daysBetween, type CostColumn, type Usage } from '#shared/usage';
import { useT } from '../../stores/language';
import { useFormat } from '../../ui/format';
import { Text } from '../../ui/layout';
import styles from './server-row.module.css';

/** One row's figures. All are plain values, so that a row is drawn again only when one of its own changes. */
export interface Costs extends Record<CostColumn, number | null> {
  /** `memory` is what it took when it last ran. */
  isMemoryPast: boolean;
  /** It was added, renamed or turned on too lately for its calls to say much. */
  isNew: boolean;
}

export function costsOf(
  { name, tools, status, connection }: ServerView,
  usage: Usage | null | undefined,
  bytesNow: number | undefined,
): Costs {
  const used = usage?.servers.find(({ server }) => server === name);
  const isRunning = typeof connection?.pid === 'number' && bytesNow !== undefined;
  const isOff = status.state === 'disabled';
  return {
    tokens: tools.total > 0 || status.state === 'connected' ? tools.tokens : null,
    calls: used?.calls ?? null,
    errors: used?.calls ? used.errors : null,
    p95: used?.p95 ?? null,
    memory: isRunning ? bytesNow : isOff ? null : (used?.bytes ?? null),
    isMemoryPast: !isRunning,
    isNew: Boolean(
      usage &&
      used &&
      !isOff &&
      daysBetween(usage.since, used.since) > 0 &&
      daysBetween(used.since, usage.until) < DAYS_TO_JUDGE,
    ),
  };
}

const shareOf = (part: number, whole: number): string =>
  part * 100 < whole ? '<1%' : `${Math.floor((100 * part) / whole)}%`;

export function CostCells({ server, ...costs }: Costs & { server: ServerView }): ReactNode {
  const t = useT();
  const format = useFormat();
  const { exposed, total, stored } = server.tools;
  const note = (text: ReactNode): ReactNode => <span className={styles.note}>{text}</span>;
  const count = (value: number): string => (value < 100_000 ? format.number(value) : format.compact(value));
  const cells: Record<CostColumn, (value: number) => ReactNode> = {
    tokens: (tokens) => (
      <>
        {count(tokens)}
        {note(
          <>
            {stored && (
              <Archive role="img" aria-label={t('servers:stored')}>
                <title>{t('tools:stored.away')}</title>
              </Archive>
            )}
            {exposed < total
              ? t('servers:someTools', { exposed, total })
              : t('tools:count', { count: total })}
          </>,
        )}
      </>
    ),
    calls: (calls) => (
      <>
        <Text tone={calls === 0 ? 'neutral' : undefined}>{count(calls)}</Text>
        {costs.isNew && note(<span title={t('servers:new.about')}>{t('servers:new.mark')}</span>)}
      </>
    ),
    errors: (errors) => (
      <>
        <Text tone={errors > 0 ? 'danger' : 'neutral'}>{count(errors)}</Text>
        {errors > 0 && note(shareOf(errors, costs.calls ?? errors))}
      </>
    ),
    p95: format.duration,
    memory: (bytes) => (
      <>
        <Text tone={costs.isMemoryPast ? 'neutral' : undefined}>
          {format.bytes(bytes < 2 ** 20 ? bytes : Math.round(bytes / 2 ** 20) * 2 ** 20)}
        </Text>
        {costs.isMemoryPast && server.connection === null && note(t('servers:lastRun'))}
      </>
    ),
  };
  return COST_COLUMNS.map((column) => {
    const value = costs[column];
    return (
      <div key={column} className={styles.figure} role="group" aria-label={t(`servers:column.${column}`)}>
        {value === null ? <Text tone="neutral">–</Text> : cells[column](value)}
      </div>
    );
  });
}
