import type { OAuthSettings } from '#shared/config';
import type { ConfigKey } from '#shared/config-keys';
import { say } from '#shared/message';
import type { Problems } from './problems';
import { hasVariable } from './variables';

/** These tie the provider's answer to one sign-in, so no setting may change or drop them. */
const OWN_PARAMETERS = [
  'response_type',
  'client_id',
  'redirect_uri',
  'state',
  'code_challenge',
  'code_challenge_method',
];

export const isHost = (text: string): boolean =>
  /^([\w.-]+|\[[\da-f:]+\])$/i.test(text) && URL.canParse(`http://${text}`);

/** Whether a provider would take `address` as the id of a client with a metadata document. */
export function isClientDocument(address: string): boolean {
  const url = URL.parse(address);
  return url?.protocol === 'https:' && url.pathname !== '/' && !url.username && !url.password && !url.hash;
}

/** Reports the values under `oauth` that are of the right kind, but cannot work. */
export function checkOAuth(
  { authorize_params, omit_params, redirect_host: host, client_metadata_url: document }: OAuthSettings,
  lineOf: (key: ConfigKey) => number,
  problems: Problems,
): void {
  const refuseOwn = (key: ConfigKey, names: string[], own: string[]): void => {
    const name = names.find((each) => own.includes(each));
    if (name) problems.error(lineOf(key), key, say('config:oauth.ownParameter', { key, name }));
  };
  // Another `resource` would get a token that is meant for another server.
  refuseOwn('oauth.authorize_params', Object.keys(authorize_params), [...OWN_PARAMETERS, 'resource']);
  refuseOwn('oauth.omit_params', omit_params, OWN_PARAMETERS);

  // Only a sign-in needs these two, so a mistake in them does not stop a server that has its tokens.
  if (host !== null && !hasVariable(host) && !isHost(host)) {
    const key = 'oauth.redirect_host';
    problems.warn(lineOf(key), key, say('config:oauth.host', { key }));
  }
  if (document !== null && !hasVariable(document) && !isClientDocument(document)) {
    const key = 'oauth.client_metadata_url';
    problems.warn(lineOf(key), key, say('config:oauth.document', { key }));
  }
}
