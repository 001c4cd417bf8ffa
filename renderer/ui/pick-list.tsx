import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import styles from './list.module.css';
import { VirtualList, type ListProps } from './virtual-list';

interface PickListProps<Item> extends ListProps<Item> {
  /** With it, the arrow keys pick as they move, as beside a detail pane. Without it, Enter picks. */
  selected?: Item;
  onPick: (item: Item) => void;
  /** Answers for the rows that open and close others. */
  isExpanded?: (item: Item) => boolean | undefined;
  /** A control at the end of a row, such as a switch. Give it the `tabIndex`. */
  aside?: (item: Item, tabIndex: number) => ReactNode;
}

const STEPS = new Map([
  ['ArrowDown', 1],
  ['ArrowUp', -1],
  ['PageDown', 10],
  ['PageUp', -10],
  ['End', Infinity],
  ['Home', -Infinity],
]);

/** A virtual list of things to pick from. It is one stop for Tab, and the arrow keys move within it. */
export function PickList<Item>({
  selected,
  onPick,
  isExpanded,
  aside,
  children,
  ...list
}: PickListProps<Item>): ReactNode {
  const { items } = list;
  const within = (index: number): number => Math.max(0, Math.min(items.length - 1, index));
  const [cursor, setCursor] = useState(0);
  const current = within(selected === undefined ? cursor : items.indexOf(selected));
  const currentRow = useRef<HTMLButtonElement>(null);
  const moved = useRef(false);

  useEffect(() => {
    if (moved.current) currentRow.current?.focus({ preventScroll: true });
    moved.current = false;
  }, [current]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const step = STEPS.get(event.key);
    if (step === undefined) return;
    event.preventDefault();
    const next = within(current + step);
    moved.current = next !== current;
    setCursor(next);
    if ((selected !== undefined || list.tail) && items[next] !== undefined) onPick(items[next]);
  };

  return (
    <VirtualList {...list} current={current}>
      {(item, index) => {
        const tabIndex = index === current ? 0 : -1;
        return (
          <div className={styles.pick} data-selected={item === selected}>
            <button
              ref={index === current ? currentRow : undefined}
              type="button"
              tabIndex={tabIndex}
              aria-current={item === selected}
              aria-expanded={isExpanded?.(item)}
              onClick={() => {
                setCursor(index);
                onPick(item);
              }}
              onKeyDown={onKeyDown}
            >
              {children(item, index)}
            </button>
            {aside?.(item, tabIndex)}
          </div>
        );
      }}
    </VirtualList>
  );
}
