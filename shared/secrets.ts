import { z } from 'zod';
import type { Message } from './message';

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
export const LONGEST_SECRET = 65_536;

/** Where the value of a `${NAME}` can be kept. `env-file` is the `.env` beside the config. */
export const secretPlaceSchema = z.enum(['keychain', 'env-file']);
export type SecretPlace = z.infer<typeof secretPlaceSchema>;

/** A value for `${name}`. */
export const typedSecretSchema = z.object({ name: z.string(), value: z.string() });
export type TypedSecret = z.infer<typeof typedSecretSchema>;

/** A `${name}` that an entry uses. */
export interface VariableUse {
  name: string;
  /** `null` when it has no value. */
  source: SecretPlace | 'environment' | null;
}

export interface KeptSecret {
  name: string;
  place: SecretPlace;
}

/** A secret that is written out in the config. */
export interface LiteralSecret {
  server: string;
  key: string;
  /** The variable, header, option or parameter that it stands under. */
  name: string;
}

/** The keys of an entry that can hold a secret. */
export type ValueKey =
  | 'args'
  | 'env'
  | 'headers'
  | 'url'
  | 'oauth.client_secret'
  | 'oauth.authorize_params'
  | 'client_cert'
  | 'identity_header.value';

/** A value of an entry, by the name that marks it. */
export interface JudgedValue {
  key: ValueKey;
  name: string;
  /** It is a secret, or holds one. */
  secret: boolean;
  /** The user said which. */
  marked: boolean;
}

export const MARK_KEYS = ['secret_values', 'plain_values'] as const;
export type MarkLists = Record<(typeof MARK_KEYS)[number], string[]>;

/** An option may be marked with its dashes or without, and a header in any letter case. */
export function sameValueName(one: string, other: string): boolean {
  const bare = (name: string): string => name.replace(/^-+/, '').toLowerCase();
  return bare(one) === bare(other);
}

/** `null` takes the mark off. */
export function withMark(lists: MarkLists, name: string, secret: boolean | null): MarkLists {
  const listOf = (names: string[], belongs: boolean): string[] => [
    ...names.filter((other) => !sameValueName(other, name)),
    ...(belongs ? [name] : []),
  ];
  return {
    secret_values: listOf(lists.secret_values, secret === true),
    plain_values: listOf(lists.plain_values, secret === false),
  };
}

export interface SecretsOverview {
  /** Where new secrets go: `env-file` while Hermes starts servers from the same file. */
  place: SecretPlace;
  envPath: string;
  /** The names in the keychain, each with the servers that use it. */
  stored: { name: string; servers: string[] }[];
  literal: LiteralSecret[];
}

export interface SecretChange extends KeptSecret {
  /** The servers that use it. */
  servers: string[];
  /** Why it may not have the effect that the user expects. */
  notes: Message[];
}

/** The keychain is locked or missing, and nothing was saved. The user may choose another place. */
export interface NoKeychain {
  kind: 'no-keychain';
  reason: Message;
}

/** `id` is for `config.undo`. A move that was purged from the backups has none. */
export type MoveOutcome =
  { kind: 'moved'; kept: KeptSecret[]; purged: boolean; id: number | null } | NoKeychain;

/**
 * Stands for a literal secret in a form, alone or within a longer text such as a URL. The host puts the value
 * back wherever a mask returns.
 */
export const MASK = /\[REDACTED:\d+\]/g;
