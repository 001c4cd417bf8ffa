import { say } from '#shared/message';
import { client } from '../../stores/client';
import type { Translate } from '../../stores/language';
import { perform } from '../../stores/perform';
import { toast, toastError } from '../../stores/toasts';

/** Starts a sign-in, or opens the pending one's page again. With `t`, a failure is told in a toast. */
export function signIn(name: string, t?: Translate): void {
  client.call('auth.signIn', { name }).then((failure) => {
    if (!failure) toast({ text: say('auth:page.signedIn', { server: name }) });
    else if (t && failure.cause !== 'sign-in-cancelled') {
      const values = { summary: t(failure.summary), next: t(failure.nextStep) };
      toast({ text: say('auth:failed', values), tone: 'danger' });
    }
  }, toastError);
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
