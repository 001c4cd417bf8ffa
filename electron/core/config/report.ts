import { isPath, isSecretByName } from '#core/secrets/judge';
import { REDACTED, Scrubber } from '#core/secrets/scrubber';
import { hintOf } from '#shared/secret-names';
import type { ConfigReport, ServerConfig } from '#shared/config';
import type { LoadedConfig } from './loaded-config';
import { marksOf, replaceSecret, secretsIn, secretsOfValue, valuesOf } from './secret-values';
import type { EntryValue, SecretValue } from './secret-values';
import { hasVariable } from './variables';

/** What is left of a value without its variables, but with their fallbacks: nothing, a switch, a small number, a mode or a bare address. */
const HARMLESS =
  /^(?:|Bearer |true|false|yes|no|on|off|\d{1,5}|trace|debug|info|warn|warning|error|production|development|stdio|localhost|127\.0\.0\.1|https?:\/\/(?:localhost|127\.0\.0\.1)(?::\d+)?\/?)$/i;

export function reportOf({
  entries,
  problems,
  secrets,
  parses,
}: Pick<LoadedConfig, 'entries' | 'problems' | 'secrets' | 'parses'>): ConfigReport {
  const scrubber = new Scrubber();
  scrubber.setSecrets('config', secrets);
  const servers = [...entries].flatMap(([name, entry]): [string, ServerConfig][] =>
    parses && 'written' in entry ? [[name, redact(entry.written, scrubber)]] : [],
  );
  return { servers: Object.fromEntries(servers), problems };
}

/**
 * The report for someone else to read, where a wrong guess cannot be taken back. Every variable and header is
 * masked unless it is plainly harmless. `withheld` has their values, to be masked wherever else they turn up.
 */
export function reportForSharing(loaded: LoadedConfig): { report: ConfigReport; withheld: string[] } {
  const report = reportOf(loaded);
  const withheld: string[] = [];
  for (const [server, shown] of Object.entries(report.servers)) {
    const entry = loaded.entries.get(server);
    if (!entry || !('written' in entry)) continue;
    const pairs = shown.transport === 'stdio' ? shown.env : shown.headers;
    for (const { name } of doubtfulValues(entry.written)) pairs[name] = REDACTED;
    withheld.push(...doubtfulValues(entry.config).map(({ text }) => text));
  }
  return { report, withheld };
}

function doubtfulValues(config: ServerConfig): EntryValue[] {
  const marks = marksOf(config);
  const isHarmless = (value: EntryValue): boolean => {
    const { name, text } = value;
    if (marks(name) === false) return true;
    if (secretsOfValue(value, marks).length > 0) return false;
    return (
      HARMLESS.test(text.replace(/\$\{(?:env:)?[\w.-]+(?::-([^{}]*))?\}/g, '$1')) ||
      (isPath(text) && hintOf(name) === 'description')
    );
  };
  return valuesOf(config).filter((value) => ['env', 'headers'].includes(value.key) && !isHarmless(value));
}

/** An entry as it may be shown: literal secrets read `[REDACTED]`, and `${VAR}` stays. */
export function redact(written: ServerConfig, scrubber = new Scrubber()): ServerConfig {
  // Longest first, so that a secret which holds another goes whole.
  const secrets = secretsIn(written).sort((a, b) => b.value.length - a.value.length);
  const marks = marksOf(written);
  const hide = (key: SecretValue['key'], text: string): string =>
    scrubber.scrubKnown(
      secrets
        .filter((secret) => secret.key === key)
        .reduce((rest, { value }) => replaceSecret(rest, value, REDACTED), text),
    );
  const hidePairs = (key: SecretValue['key'], pairs: Record<string, string>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(pairs).map(([name, value]) => [
        name,
        marks(name) !== false && isSecretByName(name, value) ? REDACTED : hide(key, value),
      ]),
    );

  if (written.transport === 'stdio') {
    return {
      ...written,
      args: written.args.map((arg) => hide('args', arg)),
      env: hidePairs('env', written.env),
    };
  }
  const { client_secret: clientSecret } = written.oauth;
  const { client_key_passphrase: passphrase, identity_header: identity } = written;
  return {
    ...written,
    url: hide('url', written.url),
    headers: hidePairs('headers', written.headers),
    client_key_passphrase: passphrase && (hasVariable(passphrase) ? passphrase : REDACTED),
    identity_header: { ...identity, value: identity.value && hide('identity_header.value', identity.value) },
    oauth: {
      ...written.oauth,
      client_secret: clientSecret && hide('oauth.client_secret', clientSecret),
      authorize_params: hidePairs('oauth.authorize_params', written.oauth.authorize_params),
    },
  };
}
