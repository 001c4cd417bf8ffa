import { ArrowDown, ArrowUpToLine } from 'lucide-react';
import { memo, useEffect, useState, type ReactNode, type UIEvent } from 'react';
import type { ActivityEvent } from '#shared/activity';
import { serverTitle } from '#shared/server-id';
import { useT } from '../../stores/language';
import { Button } from '../../ui/button';
import { useFormat } from '../../ui/format';
import { PickList } from '../../ui/pick-list';
import { printable } from '../../ui/text';
import styles from './activity.module.css';
import { MOST_ROWS, type EventPages, type EventPagesView } from './event-pages';
import { EventMark, projectOfEvent, reasonOfEvent, summaryOf } from './event-summary';
import { useMoment } from '../../ui/use-moment';

const ROW_HEIGHT = 33;
/** Older events are read while this many rows are still to come. */
const READ_AHEAD_ROWS = 120;
const LONGEST_SUMMARY = 300;
const COLUMNS = ['time', 'server', 'kind', 'what', 'agent', 'duration'] as const;

const idOf = (event: ActivityEvent): number => event.id;

interface EventListProps {
  pages: EventPages;
  view: EventPagesView;
  selected?: ActivityEvent;
  onPick: (event: ActivityEvent) => void;
  /** Starts the list afresh: before an id, or at the newest event. */
  onRestart: (before?: number) => void;
}

export function EventList({ pages, view, selected, onPick, onRestart }: EventListProps): ReactNode {
  const t = useT();
  const { events, hasNewer, hasOlder } = view;
  const [isScrolled, setIsScrolled] = useState(false);
  const isHeld = isScrolled || selected !== undefined;

  useEffect(() => {
    pages.hold(isHeld);
    return () => pages.hold(false);
  }, [pages, isHeld]);
  useEffect(() => {
    // Large events make for short pages, which may not fill the window.
    if (events.length < READ_AHEAD_ROWS) void pages.readOlder();
  }, [pages, events]);

  const onScroll = ({ target }: UIEvent): void => {
    if (!(target instanceof HTMLElement)) return;
    const { scrollTop, scrollHeight, clientHeight } = target;
    setIsScrolled(scrollTop > 0);
    if (scrollHeight - scrollTop - clientHeight < READ_AHEAD_ROWS * ROW_HEIGHT) void pages.readOlder();
  };

  return (
    <div className={styles.list} aria-busy={view.state === 'loading'} onScrollCapture={onScroll}>
      <PickList
        label={t('activity:events')}
        items={events}
        keyOf={idOf}
        rowHeight={ROW_HEIGHT}
        selected={selected}
        onPick={onPick}
        header={
          <div className={styles.row}>
            {COLUMNS.map((column) => (
              <span key={column}>{t(`activity:column.${column}`)}</span>
            ))}
          </div>
        }
      >
        {(event) => <EventRow event={event} />}
      </PickList>
      {hasNewer && (
        <div className={styles.newer}>
          <Button small variant="primary" icon={ArrowUpToLine} onClick={() => onRestart()}>
            {t('activity:showNewest')}
          </Button>
        </div>
      )}
      {hasOlder && events.length >= MOST_ROWS && (
        <div className={styles.older}>
          <Button small icon={ArrowDown} onClick={() => onRestart(events.at(-1)?.id)}>
            {t('activity:showOlder')}
          </Button>
        </div>
      )}
    </div>
  );
}

const EventRow = memo(function EventRow({ event }: { event: ActivityEvent }): ReactNode {
  const t = useT();
  const format = useFormat();
  const moment = useMoment();
  const reason = reasonOfEvent(event, t);
  return (
    <span className={styles.row} data-level={event.level}>
      <time dateTime={new Date(event.time).toISOString()}>{moment(event.time)}</time>
      <span>{printable(serverTitle(event.server, projectOfEvent(event)))}</span>
      <EventMark event={event} />
      <span data-mono={'text' in event}>{printable(summaryOf(event, t).slice(0, LONGEST_SUMMARY))}</span>
      {'ms' in event && (
        <>
          <span>{'agent' in event && printable(event.agent)}</span>
          <span>{format.duration(event.ms)}</span>
        </>
      )}
      {reason && <small>{printable(reason.slice(0, LONGEST_SUMMARY))}</small>}
    </span>
  );
});
