import type { Invitation, SignInFlow } from '#shared/auth';
import type { Remedy } from '#shared/failure';
import { say } from '#shared/message';
import { client } from '../../stores/client';
import { openServer } from '../../stores/navigation';
import { perform } from '../../stores/perform';
import { toast, toastError } from '../../stores/toasts';
import { withUndo } from '../switches/undo';

/** Starts a sign-in. Its card says why one failed, so from anywhere else a toast leads there. */
export function signIn(
  name: string,
  { onCard = false, flow }: { onCard?: boolean; flow?: SignInFlow } = {},
): void {
  // A code to enter is shown on the card.
  const onProgress = ({ code }: Invitation): void => {
    if (code !== null && !onCard) openServer(name);
  };
  client.call('auth.signIn', { name, flow }, { onProgress }).then((failure) => {
    if (!failure) toast({ text: say('auth:page.signedIn', { server: name }) });
    else if (!onCard && failure.cause !== 'sign-in-cancelled')
      toast({
        text: failure.summary,
        tone: 'danger',
        action: { label: 'common:show', run: () => openServer(name) },
      });
  }, toastError);
}

/** For a server that answered 401 without `auth: oauth`. */
export async function turnOnOAuth(server: string): Promise<void> {
  const edit = client.call('config.edit', {
    operations: [{ op: 'set', server, path: ['auth'], value: 'oauth' }],
  });
  if (await withUndo(edit, { text: 'signIn:turnedOn', values: { server } })) signIn(server);
}

/** Saves the setting, with Undo, and signs in anew. */
export async function applyRemedy(server: string, { key, value }: Remedy): Promise<void> {
  await client.call('auth.cancel', { name: server });
  const edit = client.call('config.edit', {
    operations: [{ op: 'set', server, path: key.split('.'), value }],
  });
  if (await withUndo(edit, { text: 'signIn:remedy.saved', values: { server, key } }))
    signIn(server, { onCard: true });
}

export function cancelSignIn(name: string): Promise<void> {
  return perform('auth.cancel', { name });
}

export async function signOut(name: string): Promise<void> {
  const revocation = await client.call('auth.signOut', { name });
  toast({
    text: say(`auth:signedOut.${revocation}`, { server: name }),
    tone: revocation === 'failed' ? 'danger' : 'success',
    action: { label: 'signIn:again', run: () => signIn(name) },
  });
}
