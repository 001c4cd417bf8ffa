import { messageOf, systemCodeOf, TalariaError, type ErrorValue } from '#shared/errors';
import { mapValues, say } from '#shared/message';
import type { Scrubber } from '#core/secrets/scrubber';

/** Code that is loaded late can only be missing because an upgrade has replaced it. */
function unexpected(error: unknown): TalariaError {
  const reason = messageOf(error).replace(/\nRequire stack:.*/s, '');
  const isMissing = systemCodeOf(error)?.endsWith('MODULE_NOT_FOUND');
  return new TalariaError(
    'internal',
    say(isMissing ? 'errors:filesReplaced' : 'errors:internal', { reason }),
  );
}

/** Any error as it crosses to a window or a command. */
export function toErrorValue(scrubber: Scrubber, error: unknown): ErrorValue {
  const known = error instanceof TalariaError ? error : unexpected(error);
  return { code: known.code, about: known.about, ...mapValues(known, (text) => scrubber.scrub(text)) };
}
