import { replaceSecret, secretsIn } from '#core/config/secret-values';
import type { MovableSecret } from '#shared/import';
import type { JsonObject } from '#shared/json';
import { mapTexts, variableName } from './foreign-variables';
import type { FoundServer } from './found';

export interface SecretMove {
  secrets: MovableSecret[];
  /** The entry with `${variable}` in place of each secret. */
  entry: JsonObject;
  /** What to store, by variable. */
  values: Map<string, string>;
}

/** `KEY_FILE=/etc/key.pem` says where a secret is, and is not one. */
const PATH = /^(~?\/|\.\/|[A-Z]:\\).*\.\w+$/;

/** Names the variables after the server, and never as one in `taken`, to which it adds them. */
export function planSecretMove(name: string, { entry, config }: FoundServer, taken: Set<string>): SecretMove {
  const move: SecretMove = { secrets: [], entry: { ...entry }, values: new Map() };
  for (const secret of secretsIn(config).filter(({ value }) => !PATH.test(value))) {
    const known = [...move.values].find(([, value]) => value === secret.value)?.[0];
    const own = variableName(secret.name);
    const base = own.startsWith(variableName(name)) ? own : variableName(`${name}_${own}`);
    const variable = known ?? freeName(base, '_', taken);
    const [key = secret.key] = secret.key.split('.');
    move.entry[key] = mapTexts(move.entry[key], (text) =>
      replaceSecret(text, secret.value, `\${${variable}}`),
    );
    move.values.set(variable, secret.value);
    move.secrets.push({ key: secret.key, variable });
  }
  return move;
}

/** `name`, numbered if it is in `taken`, to which the result is added. */
export function freeName(name: string, separator: string, taken: Set<string>): string {
  let free = name;
  for (let number = 2; taken.has(free); number += 1) free = `${name}${separator}${number}`;
  taken.add(free);
  return free;
}
