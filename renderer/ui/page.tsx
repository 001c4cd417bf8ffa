import { useEffect, useRef, type ReactNode } from 'react';
import styles from './page.module.css';

interface PageProps {
  title: string;
  /** Ahead of the title: the way back. */
  before?: ReactNode;
  /** Beside the title: a state, or a line that sums the page up. */
  summary?: ReactNode;
  actions?: ReactNode;
  /** A `PageBody`, or parts that scroll by themselves: `Toolbar` and `VirtualList`, `Split`, `Tabs`. */
  children: ReactNode;
}

export function Page({ title, before, summary, actions, children }: PageProps): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    // The control that led here went with its page, so the keyboard carries on from the title.
    if (document.activeElement === document.body) heading.current?.focus();
  }, []);

  return (
    <>
      <header className={styles.header}>
        {before}
        <h1 ref={heading} tabIndex={-1} title={title}>
          {title}
        </h1>
        <div className={styles.summary}>{summary}</div>
        {actions}
      </header>
      {children}
    </>
  );
}

/** The padded part of a page that scrolls. `narrow` suits forms and prose. */
export function PageBody({ narrow, children }: { narrow?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className={styles.body}>
      <div className={styles.content} data-narrow={narrow}>
        {children}
      </div>
    </div>
  );
}

/** Search and filters, above a list. */
export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.toolbar}>{children}</div>;
}

/** A list beside the details of what is selected in it. */
export function Split({ list, children }: { list: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className={styles.split}>
      <div>{list}</div>
      <div>{children}</div>
    </div>
  );
}

interface SectionProps {
  title: string;
  description?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, description, actions, children }: SectionProps): ReactNode {
  return (
    <section className={styles.section} aria-label={title}>
      <div className={styles.sectionHead}>
        <div>
          <h2>{title}</h2>
          {description && <p>{description}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** A section in a box. */
export function Card(props: SectionProps): ReactNode {
  return (
    <div className={styles.card}>
      <Section {...props} />
    </div>
  );
}
