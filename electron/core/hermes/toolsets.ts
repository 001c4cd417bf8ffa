import { readTextList } from '#core/config/json-tree';
import { fieldAt, textsAt, type Tree } from '#core/config/tree';
import { say, type Message } from '#shared/message';
import { SERVERS_KEY } from '#core/config/layout';

/** `hermes config set` stores a list as one text. */
function namesAt(root: Tree | undefined, key: string): string[] {
  return (textsAt(root, ...key.split('.')) ?? []).flatMap((text) => readTextList(text) ?? text);
}

/** Says so if Hermes's own toolset lists keep this server from its command line. `root` is Hermes's config. */
export function whyOffInHermes(root: Tree | undefined, server: string): Message | null {
  const entryOf = (name: string): unknown => fieldAt(root, SERVERS_KEY, name);
  const offBy = (key: string): Message => say('connect:offInHermes', { key });
  if (!entryOf(server)) return null;
  const isNamed = (toolset: string): boolean => toolset === server || toolset === `mcp-${server}`;
  if (namesAt(root, 'agent.disabled_toolsets').some(isNamed)) return offBy('agent.disabled_toolsets');
  // A platform's list that names any server allows only those.
  const listed = namesAt(root, 'platform_toolsets.cli');
  const isOff = listed.includes('no_mcp') || (listed.some(entryOf) && !listed.some(isNamed));
  return isOff ? offBy('platform_toolsets.cli') : null;
}
