import type { Operation } from '#shared/edits';
import { say, type Message } from '#shared/message';
import type { AppDocument } from './app-document';
import type { MoveBack, MoveBackRequest } from './plans';
import { fingerprint } from './fingerprint';
import { previewOf } from './move-draft';
import type { ConnectParts } from './parts';
import type { ConnectionRecord } from './records';

/**
 * Takes out of the config what a move put there, unless it was edited since, another app has come to use it, or
 * `restored`, the app's file, has no entry for it any more.
 */
export async function planMoveBack(
  restored: AppDocument,
  { added, moved, twins }: ConnectionRecord,
  { needed }: MoveBackRequest,
  parts: ConnectParts,
): Promise<MoveBack> {
  const loaded = parts.config.current;
  const returned = new Set([
    ...restored.entries.keys(),
    ...[...moved, ...twins].filter(([entry]) => restored.entries.has(entry)).map(([, server]) => server),
  ]);
  const operations: Operation[] = [];
  const notes: Message[] = [];
  for (const [server, hash] of added.filter(([name]) => loaded.entries.has(name))) {
    if (needed.has(server)) notes.push(say('connect:notes.keptShared', { server }));
    else if (fingerprint(loaded, server) !== hash) notes.push(say('connect:notes.keptEdited', { server }));
    else if (!returned.has(server)) notes.push(say('connect:notes.keptOnly', { server }));
    else operations.push({ op: 'remove', server });
  }
  async function apply(): Promise<void> {
    if (operations.length > 0) await parts.editing.writer.apply({ operations });
  }
  return {
    document: restored,
    switchesConfig: false,
    notes,
    files: await previewOf(parts, operations),
    apply,
  };
}
