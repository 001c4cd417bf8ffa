import type { RemoteEndpoint } from '#shared/config';
import { failure, FailureError } from '#shared/failure';
import type { Credentials } from '#core/connections/connection';
import { unlessAborted } from '#core/base/signal';
import type { Grant } from './grant';
import { splitScopes } from './scopes';

/** What a connection asks for tokens. It never opens a browser. */
export function credentialsOf(grant: Grant, endpoint: RemoteEndpoint): Credentials {
  const { server } = grant;

  async function stepUp(challenge: string): Promise<false> {
    // Loaded late, because it brings the SDK's OAuth client.
    const { error, scope } = (await import('./discovery')).readChallenge(challenge);
    const scopes = splitScopes(scope);
    const cause = failure('more-scope-needed', { server, scopes: scopes.join(', ') });
    if (error === 'insufficient_scope' && (await grant.lacks(scopes, cause))) throw new FailureError(cause);
    return false;
  }

  async function recover(
    response: Response,
    rejected: string | undefined,
    isRetry: boolean,
  ): Promise<boolean> {
    const challenge = response.headers.get('www-authenticate') ?? '';
    if (response.status === 403 && rejected !== undefined) return stepUp(challenge);
    if (response.status === 403 && challenge === '') return false;
    grant.challenge = challenge;
    // A request gets one refresh. A token that was only picked up from another process does not count as that.
    if (isRetry && rejected !== undefined && rejected === grant.lastRefreshed)
      throw new FailureError(failure('token-refused', { server }, challenge ? [challenge] : []));
    await grant.renew(endpoint, rejected);
    return true;
  }

  // A caller may leave, but the work goes on: a refresh that is cut short can cost the grant.
  return {
    token: (signal) => unlessAborted(grant.token(endpoint), signal),
    recover: (response, rejected, signal, isRetry) =>
      unlessAborted(recover(response, rejected, isRetry), signal),
  };
}
