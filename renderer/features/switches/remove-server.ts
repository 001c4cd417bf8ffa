import { serverTitle } from '#shared/server-id';
import { client } from '../../stores/client';
import { navigate } from '../../stores/navigation';
import { withUndo } from './undo';

/** Asks nothing first, because it can be undone. */
export async function removeServer(name: string): Promise<void> {
  const write = client.call('config.edit', { operations: [{ op: 'remove', server: name }] });
  if (await withUndo(write, { text: 'switches:removed', values: { name: serverTitle(name) } }))
    navigate({ page: 'servers' });
}
