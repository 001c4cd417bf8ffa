import type { ReactNode } from 'react';
import styles from './drafts.module.css';

const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: 'nearest' });

/** Scrolls to its content when that appears, which in a dialog may be far from the button that was pressed. */
export function InView({ children }: { children: ReactNode }): ReactNode {
  return (
    <div ref={reveal} className={styles.inView}>
      {children}
    </div>
  );
}
