import type { ReactNode } from 'react';
import styles from './meter.module.css';
import type { Tone } from './tone';

interface MeterProps {
  label: string;
  /** `null` is work of unknown length. */
  value: number | null;
  max: number;
  tone?: Tone;
  role?: 'meter' | 'progressbar';
}

export function Meter({ label, value, max, tone = 'accent', role = 'meter' }: MeterProps): ReactNode {
  const now = value === null ? undefined : Math.min(value, max);
  return (
    <div
      className={styles.meter}
      data-tone={tone}
      role={role}
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={max}
      aria-valuenow={now}
    >
      <div style={now === undefined ? undefined : { width: `${max > 0 ? (100 * now) / max : 0}%` }} />
    </div>
  );
}
