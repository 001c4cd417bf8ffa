import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { SERVERS_KEY } from './layout';
import { parseConfig } from './parse';
import { readTextFile } from './text-file';
import { fieldsOf } from './tree';

/** Where other apps list their servers. */
const OTHER_LISTS = ['mcpServers', 'servers', 'context_servers', 'mcp'];

/** A config may be written as JSON. But a JSON file with other things in it, and nothing of ours, is not one. */
export async function refuseOtherAppsFile(path: string): Promise<void> {
  if (!/\.jsonc?$/i.test(path)) return;
  // Loading it as the config says why it cannot be read.
  const text = await readTextFile(path).catch(() => null);
  const keys = fieldsOf(parseConfig(text ?? '').root).map(([key]) => key);
  if (keys.length === 0 || keys.includes(SERVERS_KEY)) return;
  if (keys.includes('model') && !OTHER_LISTS.some((key) => keys.includes(key))) return;
  throw new TalariaError('invalid', say('editing:otherAppsFile', { path }));
}
