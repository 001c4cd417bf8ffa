import type { Language } from '#shared/language';
import { useLanguage } from '../stores/language';

export interface Format {
  number: (value: number) => string;
  /** 12,345 as 12K. */
  compact: (value: number) => string;
  /** In the largest unit that fits: 412 ms, 1.5 s, 3 min. */
  duration: (ms: number) => string;
  bytes: (count: number) => string;
  time: (moment: number) => string;
  dateTime: (moment: number) => string;
  /** `null` within the first minute. */
  ago: (ms: number) => string | null;
}

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

function formatFor(language: Language): Format {
  const plain = new Intl.NumberFormat(language, { maximumFractionDigits: 1 });
  const compact = new Intl.NumberFormat(language, { notation: 'compact' });
  const time = new Intl.DateTimeFormat(language, { timeStyle: 'medium', hourCycle: 'h23' });
  const dateTime = new Intl.DateTimeFormat(language, {
    dateStyle: 'medium',
    timeStyle: 'medium',
    hourCycle: 'h23',
  });
  const relative = new Intl.RelativeTimeFormat(language, { numeric: 'auto', style: 'short' });
  return {
    number: (value) => plain.format(value),
    compact: (value) => compact.format(value),
    duration: (ms) => {
      if (ms < SECOND) return `${plain.format(ms < 10 ? ms : Math.round(ms))} ms`;
      return ms < 2 * MINUTE ? `${plain.format(ms / SECOND)} s` : `${plain.format(ms / MINUTE)} min`;
    },
    bytes: (count) => {
      if (count < 2 ** 10) return `${plain.format(count)} B`;
      return count < 2 ** 20 ? `${plain.format(count / 2 ** 10)} KB` : `${plain.format(count / 2 ** 20)} MB`;
    },
    time: (moment) => time.format(moment),
    dateTime: (moment) => dateTime.format(moment),
    ago: (ms) => {
      if (ms < MINUTE) return null;
      if (ms < HOUR) return relative.format(-Math.floor(ms / MINUTE), 'minute');
      return ms < DAY
        ? relative.format(-Math.floor(ms / HOUR), 'hour')
        : relative.format(-Math.floor(ms / DAY), 'day');
    },
  };
}

const formats = new Map<Language, Format>();

export function useFormat(): Format {
  const language = useLanguage();
  const format = formats.get(language) ?? formatFor(language);
  formats.set(language, format);
  return format;
}
