import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './callout.module.css';
import { TONE_ICONS, type Tone } from './tone';

interface CalloutProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  actions?: ReactNode;
  /** Runs from edge to edge, above a page or a list. */
  banner?: boolean;
  children?: ReactNode;
}

export function Callout({
  tone = 'neutral',
  icon: Icon = TONE_ICONS[tone],
  title,
  actions,
  banner,
  children,
}: CalloutProps): ReactNode {
  return (
    <div
      className={styles.callout}
      data-tone={tone}
      data-banner={banner}
      role={tone === 'danger' ? 'alert' : 'status'}
    >
      <Icon />
      {title && <strong>{title}</strong>}
      {children && <div className={styles.text}>{children}</div>}
      {actions && <div className={styles.actions}>{actions}</div>}
    </div>
  );
}
