import { CircleAlert, SearchX, type LucideIcon } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { sentenceOf, useT } from '../stores/language';
import type { Query } from '../stores/use-query';
import { Button } from './button';
import { Spinner } from './spinner';
import styles from './states.module.css';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  description?: string;
  /** What to do about it. */
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, description, children }: EmptyProps): ReactNode {
  return (
    <div className={styles.state}>
      <div className={styles.icon}>
        <Icon />
      </div>
      <strong>{title}</strong>
      {description && <p>{description}</p>}
      {children && <div className={styles.actions}>{children}</div>}
    </div>
  );
}

export function NoMatches({ onClear }: { onClear: () => void }): ReactNode {
  const t = useT();
  return (
    <Empty icon={SearchX} title={t('common:noMatches')}>
      <Button onClick={onClear}>{t('common:clearFilter')}</Button>
    </Empty>
  );
}

export function Loading(): ReactNode {
  const t = useT();
  return (
    <div className={`${styles.state} ${styles.loading}`} role="status" aria-label={t('common:loading')}>
      <Spinner />
    </div>
  );
}

export function ErrorState({ error, onRetry }: { error: unknown; onRetry: () => void }): ReactNode {
  const t = useT();
  return (
    <div className={styles.alert} role="alert">
      <Empty icon={CircleAlert} title={t('common:couldNotShow')} description={t(sentenceOf(error))}>
        <Button onClick={onRetry}>{t('common:tryAgain')}</Button>
      </Empty>
    </div>
  );
}

/** A query's loading state, its error state, or `children` of its data. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: Query<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  if (query.state === 'loading') return <Loading />;
  if (query.state === 'failed') return <ErrorState error={query.error} onRetry={query.reload} />;
  return children(query.data);
}

interface BoundaryState {
  caught: { error: unknown } | null;
}

/** Keeps a part that throws from taking the rest of the window with it. */
export class Boundary extends Component<{ children: ReactNode }, BoundaryState> {
  override state: BoundaryState = { caught: null };

  static getDerivedStateFromError(error: unknown): BoundaryState {
    return { caught: { error } };
  }

  override render(): ReactNode {
    const { caught } = this.state;
    if (caught) return <ErrorState error={caught.error} onRetry={() => this.setState({ caught: null })} />;
    return this.props.children;
  }
}
