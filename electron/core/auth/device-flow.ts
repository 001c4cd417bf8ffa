// RFC 8628, which the SDK lacks: the user enters a code on any device, while Talaria keeps asking for the tokens.
import { OAuthError } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { failure, FailureError } from '#shared/failure';
import { say } from '#shared/message';
import { sleep } from '#core/base/clock';
import { hasCause } from '#core/connections/failures';
import type { Flow, Trip } from './flow';
import { requireSecure } from './provider-fetch';
import { clientFor } from './registration';
import { refusal, REMEDIES } from './remedies';

const GRANT_TYPE = 'urn:ietf:params:oauth:grant-type:device_code';
/** The pause between two tries unless the provider names one, and what each `slow_down` adds to it. */
const STEP_SECONDS = 5;

const codesSchema = z.object({
  device_code: z.string(),
  user_code: z.string().max(100),
  verification_uri_complete: z.url().optional(),
  verification_uri: z.url().optional(),
  /** Google's name for the one above. */
  verification_url: z.url().optional(),
  expires_in: z.coerce.number().positive(),
  interval: z.coerce.number().catch(STEP_SECONDS),
});

export async function startFlow(trip: Trip): Promise<Flow> {
  const { provider, oauth, server, scopes, services, signal } = trip;
  const { facts, settings, resource } = provider;
  const { issuer, metadata } = facts;
  if (!metadata?.device_authorization_endpoint)
    throw refusal(failure('no-device-flow', { issuer, server }), oauth.flow === 'device' && REMEDIES.browser);

  const client = await clientFor(trip, { grantType: GRANT_TYPE, redirectUri: null });
  const audience: Record<string, string> = resource === null ? {} : { resource };
  const sendsScope = scopes.length > 0 && !settings.omit_params.includes('scope');
  const request = {
    client_id: client.client_id,
    ...(sendsScope && { scope: scopes.join(' ') }),
    ...audience,
    ...oauth.authorize_params,
  };
  const codes = await provider
    .post(metadata.device_authorization_endpoint, client, request)
    .then((answer) => codesSchema.parse(answer))
    .catch((error: unknown) => provider.refused(error, client));
  const { device_code, expires_in: seconds } = codes;
  trip.onSecrets([device_code]);
  const url = codes.verification_uri_complete ?? codes.verification_uri ?? codes.verification_url;
  if (url === undefined)
    throw new FailureError(failure('provider-error', { reason: 'verification_uri is missing' }));
  requireSecure(new URL(url));

  /** The pause before the next try, after one that brought no tokens. */
  function pauseAfter(error: unknown, pause: number): number {
    const code = error instanceof OAuthError ? error.code : undefined;
    if (code === 'authorization_pending') return pause;
    if (code === 'slow_down') return pause + STEP_SECONDS;
    if (code === 'expired_token') throw new FailureError(failure('sign-in-timeout', { seconds }));
    return hasCause(error, 'auth-server-unreachable') ? pause * 2 : provider.refused(error, client);
  }

  return {
    client,
    seconds,
    page: { url, code: codes.user_code, offersCode: false, remedies: [] },
    accept: () => say('auth:refused.device'),
    async finish(onConsent) {
      const form = { grant_type: GRANT_TYPE, device_code, ...audience };
      let pause = Math.max(codes.interval, 1);
      for (;;) {
        // No pause outlasts the sign-in, so none is too long for a timer.
        await sleep(services.clock, Math.min(pause, oauth.timeout) * 1000, signal);
        signal.throwIfAborted();
        try {
          const tokens = await provider.stamp(provider.post(metadata.token_endpoint, client, form));
          onConsent();
          return tokens;
        } catch (error) {
          pause = pauseAfter(error, pause);
        }
      }
    },
  };
}
