import type { RemoteEndpoint } from '#shared/config';
import type { authMethods } from '#shared/contract/auth';
import type { Handlers } from '#shared/contract/declare';
import { TalariaError } from '#shared/errors';
import { FailureError } from '#shared/failure';
import { say } from '#shared/message';
import { usesOAuth } from '#core/auth/auth';
import type { Host } from '../host';
import { onAbort } from '#core/base/signal';
import { editingOf } from '../editing';

function inWords(error: unknown): never {
  if (!(error instanceof FailureError)) throw error;
  const { summary, nextStep } = error.failure;
  throw new TalariaError('failed', say('auth:failed', { summary, next: nextStep }));
}

export function authHandlers(host: Host): Handlers<typeof authMethods> {
  const { auth, fleet } = host;

  function endpointOf(server: string): RemoteEndpoint {
    const { config } = fleet.get(server).entry;
    if (config.transport !== 'stdio') return config;
    throw new TalariaError('invalid', say('auth:isLocal', { server }));
  }

  function oauthEndpointOf(server: string): RemoteEndpoint {
    const endpoint = endpointOf(server);
    if (endpoint.auth === 'oauth') return endpoint;
    throw new TalariaError('invalid', say('auth:notOAuth', { server }));
  }

  async function turnOnOAuth(server: string): Promise<void> {
    const { forms } = editingOf(host);
    await forms.apply({ operations: [{ op: 'set', server, path: ['auth'], value: 'oauth' }] });
  }

  return {
    async 'auth.signIn'({ name, browser, flow }, { report, signal }) {
      const endpoint = endpointOf(name);
      if (flow && auth.pending(name, endpoint)?.flow !== flow) await auth.cancel(name, endpoint);
      const isOwn = !browser && !auth.pending(name, endpoint);
      const signIn = auth.signIn(name, endpoint, { browser, flow });
      const stopListening = onAbort(signal, () => isOwn && signIn.cancel());
      const invitation = await signIn.invitation;
      const turnsOnOAuth = endpoint.auth !== 'oauth';
      if (invitation) report({ ...invitation, turnsOnOAuth });
      const cause = await signIn.outcome;
      stopListening();
      if (!cause && turnsOnOAuth) await turnOnOAuth(name);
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
      return auth.signOut(name, oauthEndpointOf(name)).catch(inWords);
    },
    'auth.moveFromHermes': ({ name }) => auth.moveFromHermes(name, oauthEndpointOf(name)).catch(inWords),
  };
}
