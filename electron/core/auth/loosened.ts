import type { LoosenedCheck } from '#shared/auth';
import type { ServerConfig } from '#shared/config';
import { say } from '#shared/message';
import { isLoopback, redirectOf } from './redirect';

/** The settings of an entry that switch a check off or weaken it. */
export function loosenedChecks(config: ServerConfig): LoosenedCheck[] {
  if (config.transport === 'stdio') return [];
  const { oauth } = config;
  const redirect = URL.parse(redirectOf(oauth).uriAt(0));
  const checks: (LoosenedCheck | false)[] = [
    config.ssl_verify === false && { key: 'ssl_verify', effect: say('auth:loosened.certificate') },
    oauth.issuer !== null && {
      key: 'oauth.issuer',
      effect: say('auth:loosened.issuer', { issuer: oauth.issuer }),
    },
    oauth.assume_pkce && { key: 'oauth.assume_pkce', effect: say('auth:loosened.pkce') },
    oauth.trust_prm_resource && {
      key: 'oauth.trust_prm_resource',
      effect: say('auth:loosened.otherResource'),
    },
    oauth.omit_params.includes('resource') && {
      key: 'oauth.omit_params',
      effect: say('auth:loosened.resource'),
    },
    oauth.omit_params.includes('iss') && { key: 'oauth.omit_params', effect: say('auth:loosened.iss') },
    redirect !== null &&
      !isLoopback(redirect) && {
        key: oauth.redirect_uri === null ? 'oauth.redirect_host' : 'oauth.redirect_uri',
        effect: say('auth:loosened.redirect', { host: redirect.hostname }),
      },
  ];
  return checks.filter((check) => check !== false);
}
