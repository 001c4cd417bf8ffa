import { isAbsolute } from 'node:path';
import { isBuiltIn } from '#core/config/built-in-variables';
import { variablesIn } from '#core/config/variables';
import {
  isMapReading,
  keysOf,
  readAt,
  textOf,
  type Reading,
  type ReadingMap,
} from '#core/editing/yaml/reading';
import type { LocalEndpoint } from '#shared/config';
import { referenceTo } from '#shared/variable-names';
import type { App } from '../apps';
import { ENV_KEYS } from '../import/entry-shapes';

/**
 * What stays on an entry that runs the bridge in a server's place. The app works these out as it always did, and
 * the server inherits the result, so Talaria need not imitate any app.
 */
export interface AppSide {
  env: Record<string, string>;
  keys: ReadingMap;
}

export const NO_APP_SIDE: AppSide = { env: {}, keys: new Map() };

/** The folder, and the ways in which Codex, Goose and editors pass on variables. */
const LAUNCH_KEYS = ['cwd', 'env_vars', 'env_keys', 'envFile'];
/** The bridge is started with these, or goes by them to find Talaria. */
const STEERS_BRIDGE = /^(TALARIA_\w+|ELECTRON_\w+|NODE_OPTIONS|HOME|HERMES_HOME|XDG_DATA_HOME|LOCALAPPDATA)$/;
/** What Talaria would replace, if it stood in its own config. */
const NOT_PLAIN = /\$\{|\{(env|file):|^~[/\\]/;

export const isEmptySide = ({ env, keys }: AppSide): boolean => keys.size + Object.keys(env).length === 0;

/** The variables that an app's entry sets, as the app spells their values. */
export function envOf(entry: Reading): [string, string][] {
  const env = ENV_KEYS.map((key) => readAt(entry, key.split('.'))).find(isMapReading) ?? null;
  return keysOf(env).map((name) => [name, textOf(readAt(env, [name])) ?? '']);
}

function launchKeysOf(entry: Reading): ReadingMap {
  return new Map(LAUNCH_KEYS.map((key) => [key, readAt(entry, [key])] as const).filter(([, value]) => value));
}

/** The variables of a command line that come from an environment. */
export function commandVariables({ command, args }: LocalEndpoint): string[] {
  const names = new Set([command, ...args].flatMap(variablesIn));
  return [...names].filter((name) => !isBuiltIn(name));
}

/** `entry` is as the app wrote it, and `translated` is Talaria's reading of it. */
export function appSideOf(app: App, entry: Reading, translated: LocalEndpoint): AppSide {
  const keys = launchKeysOf(entry);
  const cwd = textOf(keys.get('cwd') ?? null) ?? '';
  if (app.appliesCwd && cwd === translated.cwd && isAbsolute(cwd) && !NOT_PLAIN.test(cwd)) keys.delete('cwd');
  const worked = envOf(entry).filter(([name, text]) => text !== translated.env[name] || NOT_PLAIN.test(text));
  const named = app.withholdsSecrets ? commandVariables(translated) : [];
  const env = [...named.map((name): [string, string] => [name, referenceTo(name)]), ...worked];
  return { keys, env: Object.fromEntries(env.filter(([name]) => !STEERS_BRIDGE.test(name))) };
}

/** What an entry that already runs the bridge has besides. */
export function sideOfBridge(entry: Reading): AppSide {
  const env = envOf(entry).filter(([name]) => !/^(TALARIA_HOME|ELECTRON_RUN_AS_NODE)$/.test(name));
  return { keys: launchKeysOf(entry), env: Object.fromEntries(env) };
}
