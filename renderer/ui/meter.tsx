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

interface SparklineProps {
  label: string;
  values: number[];
  /** In pixels. The width is the parent's. */
  height?: number;
}

export function Sparkline({ label, values, height = 18 }: SparklineProps): ReactNode {
  const series = values.length === 1 ? [...values, ...values] : values;
  const peak = Math.max(1, ...series);
  const points = series
    .map((value, index) => `${(100 * index) / (series.length - 1)},${100 - (90 * value) / peak}`)
    .join(' ');
  return (
    <svg
      className={styles.sparkline}
      height={height}
      viewBox="0 0 100 100"
      preserveAspectRatio="none"
      role="img"
      aria-label={label}
    >
      <polygon points={`0,100 ${points} 100,100`} />
      <polyline points={points} />
    </svg>
  );
}
