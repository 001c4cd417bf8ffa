import type { ServerConfig } from '#shared/config';
import { isPlaceholder } from '#core/secrets/placeholders';
import type { ParsedConfig } from '#core/config/parse';
import { replaceSecret, secretsIn, type SecretValue } from '#core/config/secret-values';
import { hasVariable } from '#core/config/variables';
import { SHORTEST_SECRET } from '#core/secrets/scrub-patterns';
import { REDACTED, Scrubber } from '#core/secrets/scrubber';

/** `KEY_FILE=/etc/key.pem` says where a secret is, and is not one. */
const PATH = /^(~?\/|\.\/|[A-Z]:\\).*\.\w+$/;
/** These are secrets under any name, such as `GITHUB_PAT`. */
const TOKEN_SHAPE = /^(gh[pousr]_|github_pat_|sk-)[\w-]{16,}$/;

/** A token, or a text with a credential in it, such as a connection string or headers as JSON. */
export function holdsCredential(value: string): boolean {
  const harmless = new Scrubber().scrub(value).replaceAll(REDACTED, '');
  return (
    TOKEN_SHAPE.test(value) || (!hasVariable(value) && value.length - harmless.length >= SHORTEST_SECRET)
  );
}

function textsOf(written: ServerConfig): SecretValue[] {
  const under = (key: SecretValue['key'], pairs: Record<string, string>): SecretValue[] =>
    Object.entries(pairs).map(([name, value]) => ({ key, name, value }));
  if (written.transport !== 'stdio') return under('headers', written.headers);
  return [...under('env', written.env), ...written.args.flatMap((token) => under('args', { token }))];
}

/** The secrets that are written out in an entry, and that a `${NAME}` could stand for. */
export function literalSecrets(written: ServerConfig): SecretValue[] {
  const named = secretsIn(written);
  const shaped = textsOf(written).filter(
    ({ key, value }) =>
      // An argument is never moved whole for a part of it, which would hide what the command runs.
      (key === 'args' ? TOKEN_SHAPE.test(value) : holdsCredential(value)) &&
      !named.some((secret) => secret.key === key && replaceSecret(value, secret.value, '') !== value),
  );
  return [...named, ...shaped].filter(({ value }) => !PATH.test(value) && !isPlaceholder(value));
}

export function literalSecretsOf({
  entries,
}: Pick<ParsedConfig, 'entries'>): (SecretValue & { server: string })[] {
  return [...entries].flatMap(([server, entry]) =>
    'written' in entry ? literalSecrets(entry.written).map((secret) => ({ ...secret, server })) : [],
  );
}
