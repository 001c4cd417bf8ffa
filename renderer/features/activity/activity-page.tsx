import { Activity } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { ActivityEvent } from '#shared/activity';
import type { HistoryFilter } from '#shared/history';
import { onActivity, useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { Page } from '../../ui/page';
import { Spinner } from '../../ui/spinner';
import { Empty, ErrorState, Loading, NoMatches } from '../../ui/states';
import styles from './activity.module.css';
import { EventDetail } from './event-detail';
import { EventList } from './event-list';
import { EventPages } from './event-pages';
import { ExportMenu } from './export-menu';
import { FilterBar, UntilInput } from './filter-bar';

export default function ActivityPage(): ReactNode {
  const t = useT();
  const { revision } = useSlice('history');
  const [filter, setFilter] = useState<HistoryFilter>({});
  const [pages] = useState(() => new EventPages());
  const view = useStore(pages.store);
  const [picked, setPicked] = useState<ActivityEvent>();
  const selected = view.events.find(({ id }) => id === picked?.id);

  useEffect(() => {
    pages.open(filter);
    const stop = onActivity(() => void pages.readNewer());
    return () => {
      stop();
      pages.close();
    };
  }, [pages, filter, revision]);

  function content(): ReactNode {
    if (view.state === 'failed') return <ErrorState error={view.error} onRetry={() => pages.open(filter)} />;
    if (view.events.length > 0)
      return (
        <div className={styles.panes} data-open={selected !== undefined}>
          <EventList
            key={view.run}
            pages={pages}
            view={view}
            selected={selected}
            onPick={setPicked}
            onRestart={(before) => {
              setPicked(undefined);
              pages.open(filter, before);
            }}
          />
          {selected && (
            <EventDetail key={selected.id} event={selected} onClose={() => setPicked(undefined)} />
          )}
        </div>
      );
    if (view.state === 'loading') return <Loading />;
    if (Object.values(filter).some(Boolean)) return <NoMatches onClear={() => setFilter({})} />;
    return <Empty icon={Activity} title={t('activity:none')} description={t('activity:about')} />;
  }

  return (
    <Page
      title={t('activity:title')}
      summary={
        view.state === 'loading' && (
          <span className={styles.slow}>
            <Spinner />
          </span>
        )
      }
      actions={
        <>
          <UntilInput value={filter.until} onChange={(until) => setFilter({ ...filter, until })} />
          <ExportMenu filter={filter} />
        </>
      }
    >
      <FilterBar filter={filter} onChange={setFilter} />
      {content()}
    </Page>
  );
}
