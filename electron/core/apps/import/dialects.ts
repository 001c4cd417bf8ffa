import { fieldAt, type Tree } from '#core/config/tree';

/** Where apps give one spelling different meanings. Spellings that only one app has need no entry here. */
export interface Dialect {
  /** The entries are Hermes's own, and need no translation. */
  native?: true;
  /** The unit of `timeout`. Unknown, it is judged by its size. */
  timeoutUnit?: 'seconds' | 'milliseconds';
  /** `$NAME` is a variable, as in a shell. */
  bareVariables?: true;
  /** A `url` with no `type` means HTTP+SSE. */
  bareUrlIsSse?: true;
}

export const HERMES: Dialect = { native: true };
export const UNKNOWN: Dialect = {};
export const IN_SECONDS: Dialect = { timeoutUnit: 'seconds' };
export const IN_MILLISECONDS: Dialect = { timeoutUnit: 'milliseconds' };
export const GEMINI_COMMAND: Dialect = { ...IN_MILLISECONDS, bareVariables: true };
export const GEMINI: Dialect = { ...GEMINI_COMMAND, bareUrlIsSse: true };

const TELLTALE_KEYS: [Dialect, string[]][] = [
  [GEMINI, ['httpUrl', 'includeTools', 'excludeTools']],
  [IN_SECONDS, ['autoApprove', 'alwaysAllow', 'cmd', 'uri']],
  [IN_MILLISECONDS, ['environment']],
];

/** For entries from no known app. */
export function guessDialect(entries: Tree[]): Dialect | undefined {
  return TELLTALE_KEYS.find(([, keys]) =>
    entries.some((entry) => keys.some((key) => fieldAt(entry, key))),
  )?.[0];
}
