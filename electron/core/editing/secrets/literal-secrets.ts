import type { ServerConfig } from '#shared/config';
import type { JudgedValue } from '#shared/secrets';
import { isPlaceholder } from '#core/secrets/placeholders';
import { parseConfig } from '#core/config/parse';
import { marksOf, secretsOfValue, valuesOf, type SecretValue } from '#core/config/secret-values';
import { hasVariable } from '#core/config/variables';
import { variablesOf } from '../values';

/** The secrets that are written out in an entry, and that a `${NAME}` could stand for. */
export function literalSecrets(written: ServerConfig): SecretValue[] {
  const marks = marksOf(written);
  return valuesOf(written).flatMap((value) => {
    const { key, name, text } = value;
    const secrets = secretsOfValue(value, marks).filter(
      (secret) => !secret.isFallback && !isPlaceholder(secret.value),
    );
    // An argument is never moved whole for a part of it, which would hide what the command runs.
    const goesWhole =
      (key === 'env' || key === 'headers') &&
      secrets.some((secret) => secret.name !== name && !secret.inUrl) &&
      !hasVariable(text) &&
      !isPlaceholder(text);
    return goesWhole ? [{ key, name, value: text }] : secrets;
  });
}

/** Where a config's text has its secrets. */
export interface Survey {
  /** Those that are written out. */
  secrets: (SecretValue & { server: string })[];
  /** The name of each `${NAME}`, by server. */
  variables: Map<string, string[]>;
}

export function surveyOf(text: string): Survey {
  const sound = [...parseConfig(text).entries].flatMap(([server, entry]) =>
    'written' in entry ? [{ server, written: entry.written }] : [],
  );
  return {
    secrets: sound.flatMap(({ server, written }) =>
      literalSecrets(written).map((secret) => ({ ...secret, server })),
    ),
    variables: new Map(sound.map(({ server, written }) => [server, variablesOf(written)])),
  };
}

/** Each name that the user can mark in an entry, with what is thought of its value now. */
export function judgedValues(written: ServerConfig): JudgedValue[] {
  const marks = marksOf(written);
  const judged = new Map<string, JudgedValue>();
  for (const value of valuesOf(written).filter(({ text }) => text !== '')) {
    const { key, name } = value;
    const secret = marks(name) === true || secretsOfValue(value, marks).length > 0;
    // Its value is somewhere else already.
    if (!secret && hasVariable(value.text)) continue;
    if (secret || !judged.has(name))
      judged.set(name, { key, name, secret, marked: marks(name) !== undefined });
  }
  return [...judged.values()];
}
