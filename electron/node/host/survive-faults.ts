import type { Cancel } from '#core/base/clock';
import type { Scrubber } from '#core/secrets/scrubber';
import { messageOf } from '#shared/errors';

/** A fault that repeats is reported once, and so many different ones at most. */
const MOST_REPORTS = 100;

/**
 * Keeps a fault in the handling of one server or agent from taking down all the others. Left alone, Node
 * would exit and Electron would stop at a dialog, and both would show the error unscrubbed.
 */
export function surviveFaults(scrubber: Scrubber): Cancel {
  const reported = new Set<string>();
  const report = (error: unknown): void => {
    const text = scrubber.scrub((error instanceof Error && error.stack) || messageOf(error));
    if (reported.has(text) || reported.size >= MOST_REPORTS) return;
    reported.add(text);
    console.error(`Talaria carries on after an unexpected error. Please report it:\n${text}`);
  };
  process.on('uncaughtException', report).on('unhandledRejection', report);
  return () => process.off('uncaughtException', report).off('unhandledRejection', report);
}
