import type { OAuthSettings } from '#shared/config';
import { FailureError, type Failure, type Remedy } from '#shared/failure';
import { say } from '#shared/message';
import { unite } from './scopes';

/** The settings that get past a refusal. Talaria only offers them: it is the user who trusts a provider. */
export const REMEDIES = {
  pkce: { key: 'oauth.assume_pkce', value: true, label: say('auth:remedy.pkce') },
  otherResource: { key: 'oauth.trust_prm_resource', value: true, label: say('auth:remedy.otherResource') },
  localhost: { key: 'oauth.redirect_host', value: 'localhost', label: say('auth:remedy.localhost') },
  anyPort: { key: 'oauth.redirect_port', value: 0, label: say('auth:remedy.anyPort') },
  web: { key: 'oauth.application_type', value: 'web', label: say('auth:remedy.web') },
  register: { key: 'oauth.cimd', value: false, label: say('auth:remedy.register') },
  browser: { key: 'oauth.flow', value: 'browser', label: say('auth:remedy.browser') },
} satisfies Record<string, Remedy>;

/** The provider chose this text, and it is about to go into the config and a command. So it must be a plain address. */
export const acceptIssuer = (value: string): Remedy | false =>
  /^https?:\/\/[\w.:/%~{}[\]-]{1,500}$/.test(value) && {
    key: 'oauth.issuer',
    value,
    label: say('auth:remedy.issuer'),
  };

export const omit = ({ omit_params }: OAuthSettings, name: 'resource' | 'prompt' | 'iss'): Remedy => ({
  key: 'oauth.omit_params',
  value: unite(omit_params, [name]),
  label: say(`auth:remedy.omit.${name}`),
});

export const sendSecret = (value: 'client_secret_post' | 'client_secret_basic'): Remedy => ({
  key: 'oauth.token_endpoint_auth_method',
  value,
  label: say(`auth:remedy.${value}`),
});

export const tryLocalhost = ({ redirect_host, redirect_uri }: OAuthSettings): Remedy | false =>
  redirect_host === null && redirect_uri === null && REMEDIES.localhost;

/** `false` stands for a remedy that does not apply. */
export const applicable = (...remedies: (Remedy | false)[]): Remedy[] =>
  remedies.filter((remedy) => remedy !== false);

export const refusal = (cause: Failure, ...remedies: (Remedy | false)[]): FailureError =>
  new FailureError({ ...cause, remedies: applicable(...remedies) });
