import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './badge.module.css';
import { Spinner } from './spinner';
import { TONE_ICONS, type Tone } from './tone';

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  mono?: boolean;
  children: ReactNode;
}

export function Badge({ tone = 'neutral', icon: Icon, mono, children }: BadgeProps): ReactNode {
  return (
    <span className={styles.badge} data-tone={tone} data-mono={mono}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

interface IndicatorProps {
  tone: Tone;
  /** Defaults to the tone's own shape. */
  icon?: LucideIcon | 'busy';
  children?: ReactNode;
}

/** A state, told by shape and words as well as colour. */
export function Indicator({ tone, icon: Icon = TONE_ICONS[tone], children }: IndicatorProps): ReactNode {
  return (
    <span className={styles.indicator} data-tone={tone}>
      {Icon === 'busy' ? <Spinner /> : <Icon />}
      {children}
    </span>
  );
}

export function Kbd({ children }: { children: string }): ReactNode {
  return <kbd className={styles.kbd}>{children}</kbd>;
}
