import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { useT } from '../stores/language';
import styles from './list.module.css';

/** `null` stands for a list's own order. */
export type Sort<Column> = { column: Column; descending: boolean } | null;

/** Rows that have no value come last, either way. Equal ones keep their order. */
export function sortedBy<Item, Column>(
  items: Item[],
  sort: Sort<Column>,
  valueOf: (item: Item, column: Column) => number | null,
): Item[] {
  if (!sort) return items;
  const rankOf = (item: Item): number => {
    const value = valueOf(item, sort.column);
    if (value === null) return Number.MAX_VALUE;
    return sort.descending ? -value : value;
  };
  return items.toSorted((a, b) => rankOf(a) - rankOf(b));
}

interface SortButtonProps<Column> {
  column: Column;
  sort: Sort<Column>;
  onSort: (sort: Sort<Column>) => void;
  /** What the column's figures mean. */
  about?: string;
  children: string;
}

/** The name of a column of figures. It sorts largest first, then smallest first, then not at all. */
export function SortButton<Column>({
  column,
  sort,
  onSort,
  about,
  children,
}: SortButtonProps<Column>): ReactNode {
  const t = useT();
  const descending = sort?.column === column ? sort.descending : null;
  const order = descending === null ? 'none' : descending ? 'descending' : 'ascending';
  return (
    <button
      type="button"
      className={styles.sort}
      title={about}
      aria-label={t(`common:sort.${order}`, { column: children })}
      data-repeats
      data-order={order}
      onClick={() => onSort(descending === false ? null : { column, descending: descending === null })}
    >
      {descending === false ? <ArrowUp /> : <ArrowDown />}
      {children}
    </button>
  );
}
