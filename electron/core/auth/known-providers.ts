import type { OAuthSettings } from '#shared/config';
import { unite } from './scopes';

interface KnownProvider {
  /** Matches its endpoints, so that no provider gets another's leniency by taking its name. */
  site: RegExp;
  /** Its metadata may name any issuer on its site. */
  renamesTenants?: true;
  needs: Partial<
    Pick<OAuthSettings, 'authorize_params' | 'omit_params' | 'assume_pkce' | 'token_endpoint_auth_method'>
  >;
}

/** Large providers that depart from the specification, with the settings that every user of theirs would need. */
const KNOWN_PROVIDERS: KnownProvider[] = [
  {
    // Google gives a refresh token only for offline access, and only with a consent page.
    site: /^https:\/\/(accounts\.google|(oauth2|www)\.googleapis)\.com\//,
    needs: { authorize_params: { access_type: 'offline', prompt: 'consent' } },
  },
  {
    // Entra ID takes the audience from the scopes, and a forced consent page fails where only admins may consent.
    // It checks PKCE without saying so, and names a tenant by its id, or as {tenantid} under /common.
    site: /^https:\/\/(login\.(microsoftonline\.(com|us)|partner\.microsoftonline\.cn|chinacloudapi\.cn)|[\w-]+\.ciamlogin\.com)\//,
    renamesTenants: true,
    needs: { omit_params: ['resource', 'prompt'], assume_pkce: true },
  },
  {
    // Figma wants the secret of a client that it registered as public, and promises an `iss` that it does not send.
    site: /^https:\/\/(www|api)\.figma\.com\//,
    needs: { token_endpoint_auth_method: 'client_secret_post', omit_params: ['iss'] },
  },
];

function providerAt(addresses: string[]): KnownProvider | undefined {
  const urls = addresses.map((address) => URL.parse(address)?.href ?? '');
  return KNOWN_PROVIDERS.find(({ site }) => urls.every((url) => site.test(url)));
}

export const isTenantOf = (address: string, issuer: string): boolean =>
  providerAt([address, issuer])?.renamesTenants ?? false;

/** An entry's settings, filled in with what the provider at `endpoints` is known to need. The entry's own win. */
export function settingsAt(endpoints: [string, ...string[]], own: OAuthSettings): OAuthSettings {
  const needs = providerAt(endpoints)?.needs;
  if (!needs) return own;
  const added = Object.entries(needs.authorize_params ?? {}).filter(
    ([name]) => !own.omit_params.includes(name),
  );
  return {
    ...own,
    authorize_params: { ...Object.fromEntries(added), ...own.authorize_params },
    omit_params: unite(own.omit_params, needs.omit_params ?? []),
    assume_pkce: own.assume_pkce || (needs.assume_pkce ?? false),
    token_endpoint_auth_method: own.token_endpoint_auth_method ?? needs.token_endpoint_auth_method ?? null,
  };
}
