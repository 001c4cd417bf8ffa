import type { EditValue } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import type { Allowance } from '#shared/fixes';
import { client } from '../../stores/client';
import { perform } from '../../stores/perform';
import { toast } from '../../stores/toasts';
import { offerUndo } from '../switches/undo';

/** Sets one key of an entry, which makes a server in trouble try again, and offers Undo. */
export async function setKey(server: string, key: string, value: EditValue): Promise<void> {
  const operations = [{ op: 'set' as const, server, path: [key], value }];
  // A secret that the value already held stays where it was.
  const outcome = await client.call('config.submit', { operations, place: 'config' });
  if (outcome.kind !== 'saved') throw new TalariaError('invalid', outcome.reason);
  offerUndo(outcome, { text: 'fixes:saved', values: { server, key } });
}

export async function setKeyToFile(server: string, key: string): Promise<void> {
  const path = await client.call('desktop.chooseFile', {});
  if (path !== null) await setKey(server, key, path);
}

export function revoke(allowance: Allowance): Promise<void> {
  return perform('malware.revoke', allowance, { text: 'fixes:allowed.revoked', values: allowance });
}

export async function allow(name: string, advisory: string): Promise<void> {
  const allowance = await client.call('malware.allow', { name, advisory });
  const undo = { label: 'common:undo', run: () => void revoke(allowance) } as const;
  toast({ text: 'fixes:allow.done', values: allowance, action: undo });
}
