/** A stream that lasted this long did not fail, however it ended. */
export const HEALTHY_STREAM_MS = 10_000;
const FIRST_REOPEN_MS = 1000;
const LONGEST_REOPEN_MS = 30_000;

/** The wait before a stream is opened again, after so many tries that came to nothing. */
export const reopenDelay = (failures: number): number =>
  Math.min(FIRST_REOPEN_MS * 2 ** failures, LONGEST_REOPEN_MS);
