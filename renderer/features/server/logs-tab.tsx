import { ArrowDownToLine, ScrollText, SearchX } from 'lucide-react';
import { useDeferredValue, useMemo, useState, type ReactNode } from 'react';
import type { ActivityEvent, ActivityKind } from '#shared/activity';
import { LONGEST_SEARCH, type HistoryPage } from '#shared/history';
import type { ServerView } from '#shared/server';
import { Kept, useKept } from '../../stores/kept';
import { useT, type Translate } from '../../stores/language';
import { useActivity } from '../../stores/use-activity';
import { useQuery, type Query } from '../../stores/use-query';
import { Button } from '../../ui/button';
import { CopyButton } from '../../ui/code-block';
import { SearchInput } from '../../ui/field';
import { Spacer, Text } from '../../ui/layout';
import { Toolbar } from '../../ui/page';
import { Empty, Loaded } from '../../ui/states';
import { Segmented } from '../../ui/tabs';
import { matcher, printable } from '../../ui/text';
import { ClockTime } from '../../ui/time';
import { VirtualList } from '../../ui/virtual-list';
import { summaryOf } from '../activity/event-summary';
import { useRenewal } from '../activity/use-usage';
import styles from './logs-tab.module.css';

const SOURCES = ['stderr', 'protocol'] as const;
type Source = (typeof SOURCES)[number];
type Line = Extract<ActivityEvent, { kind: Source }>;

/** A blocked connection stands beside the server's own complaint about it. */
function asLine(event: ActivityEvent, t: Translate): Line | [] {
  if (event.kind === 'sandbox') return { ...event, kind: 'protocol', text: summaryOf(event, t) };
  return event.kind === 'stderr' || event.kind === 'protocol' ? event : [];
}

const idOf = (line: Line): number => line.id;

const KINDS: Record<Source | 'all', ActivityKind[]> = {
  all: [...SOURCES, 'sandbox'],
  stderr: ['stderr'],
  protocol: ['protocol', 'sandbox'],
};
const MOST_LINES = 10_000;
const RENEW_MS = 2000;

const QUERY = new Kept('');
const SOURCE = new Kept<Source | 'all'>('all');

export function LogsTab({ server }: { server: ServerView }): ReactNode {
  const events = useActivity({ server: server.name, kinds: KINDS.all, limit: MOST_LINES });
  return <Loaded query={events}>{(list) => <Log server={server.name} events={list} />}</Loaded>;
}

const isFiltered = (text: string, source: Source | 'all'): boolean => text.trim() !== '' || source !== 'all';

/** The tab holds only the newest lines, so a filter asks the history. It asks again when lines leave the tab. */
function useFound(server: string, text: string, source: Source | 'all', oldestId = 0): Query<HistoryPage> {
  const kinds = KINDS[source];
  // Unfiltered, the first line is enough to tell whether the tab holds them all.
  const which = isFiltered(text, source)
    ? ({ order: 'newest', limit: MOST_LINES } as const)
    : ({ order: 'oldest', limit: 1 } as const);
  return useQuery('history.page', { server, kinds, text, ...which }, useRenewal(oldestId, RENEW_MS));
}

function Log({ server, events }: { server: string; events: ActivityEvent[] }): ReactNode {
  const t = useT();
  const [query, setQuery] = useKept(QUERY, { server });
  const [source, setSource] = useKept(SOURCE, { server });
  // While the user reads further up, the lines hold still: a flood would otherwise push them out.
  const [held, setHeld] = useState<Line[] | null>(null);
  const searched = useDeferredValue(query);
  const found = useFound(server, searched, source, events[0]?.id);
  const stored = found.state === 'ready' ? found.data : null;
  const shown = useMemo(() => {
    const matches = matcher(searched);
    const earlier = stored?.events.filter(({ id }) => id < (events[0]?.id ?? 0)).reverse() ?? [];
    return [...(isFiltered(searched, source) ? earlier : []), ...events]
      .flatMap((event) => asLine(event, t))
      .filter(({ kind, text }) => (source === 'all' || kind === source) && matches(text));
  }, [stored, events, searched, source, t]);
  const lines = held ?? shown;
  const isCut = isFiltered(searched, source)
    ? stored?.more
    : stored?.events.some(({ id }) => id < (events[0]?.id ?? 0));

  const filter = (nextQuery: string, nextSource: Source | 'all'): void => {
    setQuery(nextQuery);
    setSource(nextSource);
    setHeld(null);
  };
  const asText = (): string =>
    lines
      .map(({ time, kind, text }) => `${new Date(time).toISOString()} ${kind} ${printable(text)}`)
      .join('\n');

  if (events.length === 0)
    return <Empty icon={ScrollText} title={t('server:logs.none')} description={t('server:logs.about')} />;
  return (
    <>
      <Toolbar>
        <SearchInput
          label={t('server:logs.search')}
          value={query}
          onChange={(next) => filter(next.slice(0, LONGEST_SEARCH), source)}
        />
        <Segmented
          label={t('common:show')}
          value={source}
          onChange={(next) => filter(query, next)}
          options={[
            { value: 'all', label: t('common:all') },
            ...SOURCES.map((value) => ({ value, label: t(`server:logs.${value}`) })),
          ]}
        />
        <Spacer />
        <Text small truncate tone="neutral">
          {t(isCut ? 'server:logs.newest' : 'server:logs.lines', { count: lines.length })}
        </Text>
        <CopyButton text={asText} label={t('server:logs.copy')} />
      </Toolbar>
      {lines.length === 0 ? (
        <Loaded query={found}>
          {({ more }) => (
            <Empty
              icon={SearchX}
              title={t('common:noMatches')}
              description={t(more ? 'server:logs.searchedNewest' : 'server:logs.searchedAll')}
            >
              <Button onClick={() => filter('', 'all')}>{t('common:clearFilter')}</Button>
            </Empty>
          )}
        </Loaded>
      ) : (
        <div className={styles.log}>
          <VirtualList
            label={t('server:tab.logs')}
            items={lines}
            keyOf={idOf}
            rowHeight={22}
            tail={{
              following: held === null,
              onChange: (following) => setHeld(following ? null : lines),
            }}
          >
            {({ time, kind, level, text }) => (
              <div className={styles.line} data-level={level}>
                <ClockTime moment={time} />
                <span>{t(`server:logs.${kind}`)}</span>
                <code>{printable(text)}</code>
              </div>
            )}
          </VirtualList>
          {held && (
            <div className={styles.resume}>
              <Button variant="primary" icon={ArrowDownToLine} onClick={() => setHeld(null)}>
                {t('server:logs.follow')}
              </Button>
            </div>
          )}
        </div>
      )}
    </>
  );
}
