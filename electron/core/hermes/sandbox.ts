import { isDeepStrictEqual } from 'node:util';
import type { LoadedConfig } from '#core/config/loaded-config';
import { flagOf } from '#core/config/scalars';
import { fieldAt, textAt, textsAt } from '#core/config/tree';
import type { ConfigLocation, ServerConfig } from '#shared/config';
import { say, type Message } from '#shared/message';
import { SERVERS_KEY } from '#core/config/layout';

/** Says so if Hermes starts this server of the user's itself, which it does without reading `sandbox`. */
export function whyUnconfinedInHermes(
  { root, location }: LoadedConfig,
  isShared: (location: ConfigLocation) => boolean,
  name: string,
  written: ServerConfig,
): Message | null {
  const entry = fieldAt(root, SERVERS_KEY, name)?.value;
  if (written.transport !== 'stdio' || flagOf(textAt(entry, 'enabled') ?? '') === false) return null;
  if (location.takenFrom === undefined) return isShared(location) ? say('sandbox:hermes.shared') : null;
  // Once Hermes is connected, its entry of this name runs Talaria's bridge, unless the move left it alone.
  const isSame = isDeepStrictEqual(
    [textAt(entry, 'command'), textsAt(entry, 'args') ?? []],
    [written.command, written.args],
  );
  return isSame ? say('sandbox:hermes.ownEntry') : null;
}
