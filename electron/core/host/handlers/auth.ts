import type { RemoteEndpoint } from '#shared/config';
import type { authMethods } from '#shared/contract/auth';
import type { Handlers } from '#shared/contract/declare';
import { TalariaError } from '#shared/errors';
import { FailureError } from '#shared/failure';
import { say } from '#shared/message';
import { usesOAuth } from '#core/auth/auth';
import type { Host } from '../host';
import { onAbort } from '#core/base/signal';

function inWords(error: unknown): never {
  if (!(error instanceof FailureError)) throw error;
  const { summary, nextStep } = error.failure;
  throw new TalariaError('failed', say('auth:failed', { summary, next: nextStep }));
}

export function authHandlers({ auth, fleet }: Host): Handlers<typeof authMethods> {
  function endpointOf(server: string): RemoteEndpoint {
    const { config } = fleet.get(server).entry;
    if (usesOAuth(config)) return config;
    const phrase = config.transport === 'stdio' ? 'auth:isLocal' : 'auth:notOAuth';
    throw new TalariaError('invalid', say(phrase, { server }));
  }

  return {
    async 'auth.signIn'({ name, browser }, { report, signal }) {
      const endpoint = endpointOf(name);
      const isOwn = !browser && !auth.pending(name, endpoint);
      const signIn = auth.signIn(name, endpoint, { browser });
      const stopListening = onAbort(signal, () => isOwn && signIn.cancel());
      const invitation = await signIn.invitation;
      if (invitation) report(invitation);
      const cause = await signIn.outcome;
      stopListening();
      return cause;
    },
    'auth.paste'({ name, redirect }) {
      const signIn = auth.pending(name, endpointOf(name));
      if (!signIn) throw new TalariaError('conflict', say('auth:notPending', { server: name }));
      // People paste the address with quotes around it, without its scheme, or only its query.
      const query = /(?:^|\?)([^?#\s"'<>]*\bstate=[^#\s"'<>]*)/.exec(redirect.trim())?.[1];
      const refusal = query ? signIn.accept(new URLSearchParams(query)) : say('auth:refused.address');
      if (refusal) throw new TalariaError('invalid', refusal);
    },
    'auth.cancel': ({ name }) => auth.cancel(name, endpointOf(name)),
    async 'auth.signOut'({ name }) {
      const configured = fleet.all.flatMap(({ id, entry }) => (usesOAuth(entry.config) ? id : []));
      if (!configured.includes(name) && (await auth.forget(name, configured).catch(inWords)))
        return 'not-asked';
      return auth.signOut(name, endpointOf(name)).catch(inWords);
    },
    'auth.moveFromHermes': ({ name }) => auth.moveFromHermes(name, endpointOf(name)).catch(inWords),
  };
}
