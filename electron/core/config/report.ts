import { REDACTED, Scrubber } from '#core/secrets/scrubber';
import type { ConfigReport, ServerConfig } from '#shared/config';
import type { LoadedConfig } from './loaded-config';
import { isSecret, replaceSecret, secretsIn, type SecretValue } from './secret-values';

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

/** An entry as it may be shown: literal secrets read `[REDACTED]`, and `${VAR}` stays. */
export function redact(written: ServerConfig, scrubber = new Scrubber()): ServerConfig {
  const secrets = secretsIn(written);
  const hide = (key: SecretValue['key'], text: string): string => {
    const named = secrets
      .filter((secret) => secret.key === key)
      .reduce((rest, { value }) => replaceSecret(rest, value, REDACTED), text);
    return scrubber.scrub(named);
  };
  const hidePairs = (key: 'env' | 'headers', pairs: Record<string, string>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(pairs).map(([name, value]) => [
        name,
        isSecret(name, value) ? REDACTED : hide(key, value),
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
  return {
    ...written,
    url: hide('url', written.url),
    headers: hidePairs('headers', written.headers),
    oauth: { ...written.oauth, client_secret: clientSecret && hide('oauth.client_secret', clientSecret) },
  };
}
