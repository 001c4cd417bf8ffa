import type { Message } from '#shared/message';
import type { TextKey } from '../../stores/language';

/** Why there is no model. The host's usual sentence sends the user to Settings, which beside a button is a detour. */
export function whyNoModel({ reason, isUnset }: { reason: Message; isUnset: boolean }): TextKey | Message {
  return isUnset ? 'model:none' : reason;
}
