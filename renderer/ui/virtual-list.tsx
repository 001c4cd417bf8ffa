import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import { useCallback, useEffect, useEffectEvent, useLayoutEffect, useRef, type ReactNode } from 'react';
import styles from './list.module.css';

export interface ListProps<Item> {
  label: string;
  items: Item[];
  /** Define it outside the component: a new function has every row placed again. */
  keyOf: (item: Item) => string | number;
  /** A typical row, in pixels. Each row is measured once it is shown. */
  rowHeight: number;
  /** Column names that stay above the rows. They are for the eye only: name the cells for screen readers. */
  header?: ReactNode;
  /** The header has buttons, such as `SortButton`s, so screen readers get it too. */
  sortable?: boolean;
  /** Stays at the end while `following`, which scrolling away turns off and scrolling back turns on. */
  tail?: { following: boolean; onChange: (following: boolean) => void };
  children: (item: Item, index: number) => ReactNode;
}

const HEADER_HEIGHT = 30;

interface VirtualListProps<Item> extends ListProps<Item> {
  /** The index of a row to bring into view and to keep rendered, so that it can hold the focus. */
  current?: number;
}

/** Fills the height that is left, and renders only the rows in sight. */
export function VirtualList<Item>({
  label,
  items,
  keyOf,
  rowHeight,
  header,
  sortable,
  current,
  tail,
  children,
}: VirtualListProps<Item>): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const above = header ? HEADER_HEIGHT : 0;
  const virtualizer = useVirtualizer({
    scrollMargin: above,
    scrollPaddingStart: above,
    count: items.length,
    overscan: 8,
    useFlushSync: false,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    getItemKey: useCallback(
      (index: number) => (items[index] === undefined ? index : keyOf(items[index])),
      [items, keyOf],
    ),
    rangeExtractor: (range) => {
      const inSight = defaultRangeExtractor(range);
      return current === undefined || inSight.includes(current)
        ? inSight
        : [...inSight, current].sort((a, b) => a - b);
    },
  });
  const height = virtualizer.getTotalSize();

  const reveal = useEffectEvent((index: number) => {
    if (!tail?.following) virtualizer.scrollToIndex(index);
  });
  useEffect(() => {
    if (current !== undefined) reveal(current);
  }, [current]);

  useLayoutEffect(() => {
    if (tail?.following) scroller.current?.scrollTo({ top: height });
  }, [tail?.following, height, items]);

  const onScroll = ({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void => {
    if (scrollHeight - scrollTop - clientHeight < rowHeight) tail?.onChange(true);
    else if (scrollTop < lastTop.current) tail?.onChange(false);
    lastTop.current = scrollTop;
  };

  return (
    <div
      ref={scroller}
      className={styles.scroller}
      role="group"
      aria-label={label}
      tabIndex={current === undefined ? 0 : -1}
      onScroll={(event) => onScroll(event.currentTarget)}
    >
      {header && (
        <div className={styles.header} style={{ height: above }} aria-hidden={!sortable}>
          {header}
        </div>
      )}
      <ul style={{ height }}>
        {virtualizer.getVirtualItems().map(({ key, index, start }) => (
          <li
            key={key}
            ref={virtualizer.measureElement}
            style={{ top: start - above }}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={items.length}
          >
            {items[index] !== undefined && children(items[index], index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
