import { CircleCheck, CircleX, Info, TriangleAlert, type LucideIcon } from 'lucide-react';

/** Set as `data-tone`, it gives an element the variables `--tone` and `--tint`. */
export type Tone = 'neutral' | 'accent' | 'success' | 'warning' | 'danger';

export const TONE_ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleX,
};
