import { Activity, SearchX } from 'lucide-react';
import { useEffect, useMemo, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { ActivityEvent } from '#shared/activity';
import { keysOf } from '#shared/keys-of';
import { onActivity, useSlice } from '../../stores/host';
import { useKept } from '../../stores/kept';
import { useLanguage, useT } from '../../stores/language';
import { Button } from '../../ui/button';
import { Page } from '../../ui/page';
import { Spinner } from '../../ui/spinner';
import { Empty, ErrorState, Loading } from '../../ui/states';
import { Tabs } from '../../ui/tabs';
import styles from './activity.module.css';
import { EventDetail } from './event-detail';
import { EventList } from './event-list';
import { EventPages } from './event-pages';
import { ExportMenu } from './export-menu';
import { FilterBar, UntilInput } from './filter-bar';
import { labelsFor } from './search-labels';
import { filterOf, keptChoices, VIEWS } from './views';

export function ActivityPage(): ReactNode {
  const t = useT();
  const { revision } = useSlice('history');
  const language = useLanguage();
  const [choices, choose] = useKept(keptChoices);
  const filter = useMemo(
    () => ({ ...filterOf(choices), labels: labelsFor(choices.text ?? '', t, language) }),
    [choices, t, language],
  );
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
    const showAll = choices.view !== 'all' && (
      <Button onClick={() => choose({ ...choices, view: 'all' })}>{t('activity:lookInAll')}</Button>
    );
    if (Object.values({ ...choices, view: undefined }).some(Boolean))
      return (
        <Empty icon={SearchX} title={t('common:noMatches')}>
          <Button onClick={() => choose({ view: choices.view })}>{t('common:clearFilter')}</Button>
          {showAll}
        </Empty>
      );
    return (
      <Empty
        icon={Activity}
        title={t(`activity:none.${choices.view}`)}
        description={t(`activity:about.${choices.view}`)}
      />
    );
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
          <UntilInput value={choices.until} onChange={(until) => choose({ ...choices, until })} />
          <ExportMenu filter={filter} />
        </>
      }
    >
      <Tabs
        label={t('common:show')}
        value={choices.view}
        // The kinds on offer differ, and output has no agent or outcome.
        onChange={(next) =>
          choose({
            ...choices,
            view: next,
            kind: undefined,
            ...(next === 'output' && { agent: undefined, outcome: undefined }),
          })
        }
        options={keysOf(VIEWS).map((value) => ({ value, label: t(`activity:view.${value}`) }))}
      >
        <FilterBar choices={choices} onChange={choose} />
        {content()}
      </Tabs>
    </Page>
  );
}
