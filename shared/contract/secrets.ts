import { z } from 'zod';
import type { Saved } from '../edits';
import { secretPlaceSchema, typedSecretSchema } from '../secrets';
import type { JudgedValue, MoveOutcome, SecretChange, SecretsOverview } from '../secrets';
import { noInput, typed } from './declare';

/** No method answers with a secret's value. */
export const secretMethods = {
  'secrets.overview': { input: noInput, output: typed<SecretsOverview>() },
  'secrets.values': { input: z.object({ server: z.string() }), output: typed<JudgedValue[]>() },
  /** Says whether the value under `name` in a server's entry is a secret. `null` takes the mark off. */
  'secrets.mark': {
    input: z.object({ server: z.string(), name: z.string(), secret: z.boolean().nullable() }),
    output: typed<Saved>(),
  },
  /** Stores or replaces the value of `${name}`, and reloads the servers that use it. */
  'secrets.set': {
    input: typedSecretSchema.extend({ place: secretPlaceSchema.optional() }),
    output: typed<SecretChange>(),
  },
  /** From the keychain. */
  'secrets.remove': { input: z.object({ name: z.string() }), output: typed<SecretChange>() },
  /** Replaces each literal secret in the config by a `${NAME}`, and with `purge` in its backups too. */
  'secrets.moveOut': {
    input: z.object({ purge: z.boolean(), place: secretPlaceSchema.optional() }),
    output: typed<MoveOutcome>(),
  },
};
