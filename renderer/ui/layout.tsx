import type { ReactNode } from 'react';
import styles from './layout.module.css';
import type { Tone } from './tone';

interface GroupProps {
  /** In pixels. */
  gap?: 2 | 4 | 6 | 8 | 12 | 16 | 24;
  children: ReactNode;
}

export function Stack({ gap = 12, children }: GroupProps): ReactNode {
  return (
    <div className={styles.stack} style={{ gap }}>
      {children}
    </div>
  );
}

export function Row({ gap = 8, wrap, children }: GroupProps & { wrap?: boolean }): ReactNode {
  return (
    <div className={styles.row} style={{ gap }} data-wrap={wrap}>
      {children}
    </div>
  );
}

/** Pushes what follows it in a `Row` or `Toolbar` to the far end. */
export function Spacer(): ReactNode {
  return <span className={styles.spacer} />;
}

/** As many equal columns as fit. */
export function Columns({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.columns}>{children}</div>;
}

interface TextProps {
  /** `neutral` is muted. */
  tone?: Tone;
  small?: boolean;
  strong?: boolean;
  mono?: boolean;
  /** One line with an ellipsis; a string then shows in full on hover. */
  truncate?: boolean;
  children: ReactNode;
}

export function Text({ tone, small, strong, mono, truncate, children }: TextProps): ReactNode {
  return (
    <span
      className={styles.text}
      data-tone={tone}
      data-small={small}
      data-strong={strong}
      data-mono={mono}
      data-truncate={truncate}
      title={truncate && typeof children === 'string' ? children.slice(0, 500) : undefined}
    >
      {children}
    </span>
  );
}

/** Names and their values, as `Fact`s. */
export function Facts({ children }: { children: ReactNode }): ReactNode {
  return <dl className={styles.facts}>{children}</dl>;
}

export function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </>
  );
}

/** A headline figure. */
export function Stat({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <dl className={styles.stat}>
      <Fact label={label}>{children}</Fact>
    </dl>
  );
}
