import { createHash } from 'node:crypto';
import { isBuiltIn } from '#core/config/built-in-variables';
import { readEntry } from '#core/config/entry';
import type { WrittenEntry } from '#core/config/parse';
import { fieldAt, type Tree } from '#core/config/tree';
import { variablesIn } from '#core/config/variables';
import { isSecretName } from '#shared/secret-names';
import { CONFIG_KEYS, KEY_NAMES, type ConfigKey, type KeySpec } from '#shared/config-keys';

export interface ClaimedSetting {
  /** Dotted, down to a variable's or a header's name. */
  key: string;
  value: string;
  isSecretKey: boolean;
}

export interface ClaimedVariable {
  name: string;
  /** What the project's `.env` gives it. `null` when the value is the user's to give. */
  value: string | null;
  /** Its value is a token, and it stands only under secrets' names. There is nothing in it to see. */
  isCredential: boolean;
}

/** What one entry of a project's file asks to be trusted with. Working it out looks up nothing of the user's. */
export interface Claim {
  settings: ClaimedSetting[];
  variables: ClaimedVariable[];
  digest: string;
}

/** These decide whose environment a server gets, and which side's keys count. */
const COVERED_ON_BOTH_SIDES: ConfigKey[] = ['scope', 'shared', 'transport'];

/** Every key that says what is run or reached, so that a new one is covered too. Stored digests hang on the order. */
const COVERED = KEY_NAMES.filter((key) => {
  const { only }: KeySpec = CONFIG_KEYS[key];
  return only !== undefined || COVERED_ON_BOTH_SIDES.includes(key);
}).sort();

/** A secret's name is not enough to hide a value: `GIT_ASKPASS` holds a program. */
export const isToken = (value: string): boolean =>
  /^((Bearer|Basic|Token) )?\w[\w+/=:.-]*$/i.test(value) && !/\.\w{1,4}$/.test(value);

export const digestOf = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex');

function settingsIn(key: string, tree: Tree, isSecretKey: boolean): ClaimedSetting[] {
  if (tree.kind === 'text') return [{ key, value: tree.text, isSecretKey }];
  if (tree.kind === 'list') return tree.items.flatMap((item) => settingsIn(key, item, false));
  return [...tree.fields]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([name, { value }]) => settingsIn(`${key}.${name}`, value, isSecretName(name)));
}

/** From the text as typed, because a switch such as `inherit_env` may itself be a `${VAR}`. */
function settingsOf({ source, written }: WrittenEntry): ClaimedSetting[] {
  return COVERED.flatMap((key) => {
    // One text and a list of one text are different arguments.
    if (key === 'args' && written.transport === 'stdio')
      return written.args.map((value) => ({ key, value, isSecretKey: false }));
    const field = fieldAt(source.value, ...key.split('.'));
    const settings = field ? settingsIn(key, field.value, 'secret' in CONFIG_KEYS[key]) : [];
    // A block with no rules in it still confines, so its removal must show.
    const isBlockOfRules = key === 'sandbox' && field?.value.kind === 'block';
    return isBlockOfRules ? [{ key, value: 'true', isSecretKey: false }, ...settings] : settings;
  });
}

/** `env` is the project's `.env`, in whose values a variable of the user's is still a `${NAME}`. */
export function claimOf(name: string, entry: WrittenEntry, env: Map<string, string>): Claim {
  const settings = settingsOf(entry);
  const used = new Set<string>();
  readEntry(name, entry.source, (text) => {
    for (const variable of variablesIn(text)) if (!isBuiltIn(variable)) used.add(variable);
    return text;
  });
  const usedWhere = (isSecretKey: boolean): Set<string> =>
    new Set(settings.flatMap((one) => (one.isSecretKey === isSecretKey ? variablesIn(one.value) : [])));
  const [asCredential, otherwise] = [usedWhere(true), usedWhere(false)];
  const direct = [...used].sort().map((variable) => ({
    name: variable,
    value: env.get(variable) ?? null,
    isCredential: asCredential.has(variable) && !otherwise.has(variable) && isToken(env.get(variable) ?? ''),
  }));
  const throughEnv = new Set(direct.flatMap(({ value }) => variablesIn(value ?? '')));
  for (const variable of direct) if (variable.value === null) throughEnv.delete(variable.name);
  const variables = [
    ...direct,
    ...[...throughEnv].map((variable) => ({ name: variable, value: null, isCredential: false })),
  ];
  const digest = digestOf([
    name,
    settings.map(({ key, value }) => [key, value]),
    variables.map((variable) => [variable.name, variable.value]),
  ]);
  return { settings, variables, digest };
}
