import type { ServerConfig } from '#shared/config';
import { isPlaceholder } from '../apps/placeholders';
import type { ParsedConfig } from '../config/parse';
import { secretsIn, type SecretValue } from '../config/secret-values';

/** `KEY_FILE=/etc/key.pem` says where a secret is, and is not one. */
const PATH = /^(~?\/|\.\/|[A-Z]:\\).*\.\w+$/;
/** These are secrets under any name, such as `GITHUB_PAT`. */
const TOKEN_SHAPE = /^(gh[pousr]_|github_pat_|sk-)[\w-]{16,}$/;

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
    ({ value }) => TOKEN_SHAPE.test(value) && !named.some((secret) => secret.value === value),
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
