import type { JsonObject } from '#shared/json';
import { Payload } from '#core/base/payload';
import { mapStrings } from '#core/secrets/scrub-strings';
import type { Scrubber } from '#core/secrets/scrubber';

/**
 * A definition as it may be stored: without the secrets that Talaria knows. Text that only looks like a
 * credential stays, because descriptions are full of it and agents read stored definitions too.
 */
export function conceal<Definition extends JsonObject>(
  scrubber: Scrubber,
  definition: Definition,
): Definition {
  if (!scrubber.knowsSecrets) return definition;
  const payload = Payload.of(definition);
  if (scrubber.scrubForStorage(payload.text) === payload.text) return definition;
  return {
    ...definition,
    ...Payload.parse(mapStrings(payload, (text) => scrubber.scrubForStorage(text))).value,
  };
}
