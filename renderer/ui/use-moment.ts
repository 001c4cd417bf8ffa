import { useLanguage } from '../stores/language';

const DAY = { month: 'short', day: 'numeric' } as const;
const MINUTE = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const PRECISIONS = {
  day: DAY,
  minute: MINUTE,
  dayAndMinute: { ...DAY, ...MINUTE },
  dayAndSecond: { ...DAY, ...MINUTE, second: '2-digit' },
} as const;

const formats = new Map<string, (moment: number) => string>();

/** Writes a moment without its year, which a month of history has no use for. */
export function useMoment(precision: keyof typeof PRECISIONS = 'dayAndSecond'): (moment: number) => string {
  const language = useLanguage();
  const key = `${language} ${precision}`;
  let write = formats.get(key);
  if (!write) {
    const format = new Intl.DateTimeFormat(language, PRECISIONS[precision]);
    formats.set(key, (write = (moment) => format.format(moment)));
  }
  return write;
}
