import { readPlainEntry } from '#core/config/entry';
import { expandEntry } from '#core/config/load';
import { readAt, type Reading } from '#core/editing/yaml/reading';
import type { LocalEndpoint, Scope, ServerConfig } from '#shared/config';
import type { JsonObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import type { App } from '../apps';
import type { FoundServer } from '../import/found';
import { appSideOf, commandVariables, envOf, isEmptySide, NO_APP_SIDE, type AppSide } from './app-side';
import { textsIn } from './own-entries';
import type { ConnectParts } from './parts';

/** One way for Talaria to run an app's server. */
export interface Destination {
  /** For Talaria's config. It may hold secrets. */
  entry: JsonObject;
  config: ServerConfig;
  /** Set if the app has to reach it through a bridge, which knows the folder and the session. */
  side?: AppSide;
  notes: Message[];
}

/** By scope: the way, or why the server would not work so. The first is the one that changes least. */
export type Destinations = Map<Scope, Destination | Message>;

/** Longer than an app waits, so that the app's own limit is the one that ends a call. */
export const APPS_OWN_TIMEOUT = 86_400;

export const SCOPE_KEYS = {
  session: { scope: 'session', inherit_env: true },
  project: { scope: 'project' },
  machine: { scope: 'machine' },
} satisfies Record<Scope, JsonObject>;

/** Settings by which an app gives a server what it needs, and that Talaria has no match for. */
const APP_ONLY_KEYS = ['envFile', 'headersHelper', 'authProviderType'];
const APP_ONLY_VALUE = /\{(file|command|config):|\$\{workspaceFolder(Basename)?:/;
/** A shell's own ways of naming its folder, which the translation may take for the project. */
const SHELL_FOLDER = /\$\(pwd\)|`pwd`|%cd%/i;

export const isDestination = (way: Destination | Message): way is Destination => 'entry' in way;

function appOnlyValueIn(texts: string[]): string | undefined {
  const [opening, kind] = texts.map((text) => APP_ONLY_VALUE.exec(text)).find(Boolean) ?? [];
  return opening && (kind ? `{${kind}:…}` : '${workspaceFolder:…}');
}

/** `mayBeUnset` if the session brings the variables that Talaria has no value for. */
async function checked(
  name: string,
  entry: JsonObject,
  { config, sources }: ConnectParts,
  mayBeUnset = false,
): Promise<(Destination & { expanded: ServerConfig }) | Message> {
  const reading = readPlainEntry(name, entry);
  if (!reading.config) return say('connect:stays.error', { reason: reading.error });
  const { entry: expanded } = await expandEntry(name, entry, config.current.location, sources);
  if ('problem' in expanded) return say('connect:stays.error', { reason: expanded.problem });
  const [missing] = expanded.unset;
  if (missing !== undefined && !mayBeUnset) return say('connect:stays.variable', { name: missing });
  return { entry, config: reading.config, expanded: expanded.config, notes: [] };
}

/** Talaria runs it without the app's help, for several agents. */
async function shared(
  { name, entry, projectBound }: FoundServer,
  written: Reading,
  scope: 'project' | 'machine' | null,
  parts: ConnectParts,
): Promise<Destination | Message> {
  if (projectBound && scope !== 'project') return say('connect:stays.project');
  const key = APP_ONLY_KEYS.find((known) => readAt(written, [known])) ?? appOnlyValueIn(textsIn(written));
  if (key) return say('connect:stays.key', { key });
  const way = await checked(name, { ...entry, ...(scope && SCOPE_KEYS[scope]) }, parts);
  return scope === 'project' && isDestination(way) ? { ...way, side: NO_APP_SIDE } : way;
}

/** A part of the command line that Talaria would fill in, and the app leaves as it is. `words` are as the app has them. */
function changedText(
  words: string[],
  variables: string[],
  local: LocalEndpoint,
  app: App,
): string | undefined {
  const line = words.join(' ');
  const literals = variables.flatMap((name) => [
    ...(app.expandsVariables ? [] : [`\${${name}}`, `\${env:${name}}`, `\${${name}:-`]),
    ...(app.dialect.bareVariables ? [] : [`$${name}`]),
    `%${name}%`,
  ]);
  const isFolderKept = local.args.some((arg) => SHELL_FOLDER.test(arg));
  const found = literals.find((literal) => line.includes(literal));
  return found ?? (isFolderKept ? undefined : SHELL_FOLDER.exec(line)?.[0]);
}

/** Talaria runs it for one agent, just as the app did. */
async function unchanged(
  { name, entry: translated, projectBound }: FoundServer,
  local: LocalEndpoint,
  written: Reading,
  app: App,
  parts: ConnectParts,
): Promise<Destination | Message> {
  const words = ['command', 'cmd', 'args'].flatMap((key) => textsIn(readAt(written, [key])));
  // An import leaves out a fallback that is a secret.
  const losesFallback = words.join().includes(':-') && ![local.command, ...local.args].join().includes(':-');
  const key = appOnlyValueIn(words) ?? (losesFallback && '${…:-…}');
  if (key) return say('connect:stays.key', { key });
  const ownNames = envOf(written).map(([variable]) => variable);
  const variables = commandVariables(local).filter((variable) => !ownNames.includes(variable));
  const text = changedText(words, variables, local, app);
  if (text) return say('connect:stays.literal', { text, app: app.name });

  const side = appSideOf(app, written, local);
  const env = Object.entries(local.env).filter(([own]) => ownNames.includes(own) && !(own in side.env));
  // The app goes on applying its own filter, and another app that reuses the entry must not get it.
  const left = ['env', 'tools', ...(side.keys.has('cwd') ? ['cwd'] : [])];
  const entry = {
    ...Object.fromEntries(Object.entries(translated).filter(([inner]) => !left.includes(inner))),
    ...(env.length > 0 && { env: Object.fromEntries(env) }),
    ...SCOPE_KEYS.session,
    timeout: APPS_OWN_TIMEOUT,
    // Another agent would start it without those values, or run a file of whatever folder it works in.
    ...((projectBound || !isEmptySide(side)) && { listed: false }),
  };
  const way = await checked(name, entry, parts, true);
  if (!isDestination(way)) return way;
  const fromSession = way.expanded.transport === 'stdio' ? commandVariables(way.expanded) : [];
  // What the app asks the user for is in no environment.
  const [open] = fromSession;
  if (open && words.some((word) => word.includes('${input:')))
    return say('connect:stays.variable', { name: open });
  const notes = variables
    .filter((variable) => !fromSession.includes(variable))
    .map((variable) => say('connect:notes.ownValue', { name, variable, app: app.name }));
  return { ...way, side, notes };
}

/** `written` is the server's entry as its app has it. */
export async function destinationsOf(
  server: FoundServer,
  written: Reading,
  app: App,
  parts: ConnectParts,
): Promise<Destinations> {
  const { config } = server;
  if (config.transport !== 'stdio' || app.hasNoProjects)
    return new Map([[config.scope, await shared(server, written, null, parts)]]);
  return new Map([
    ['session', await unchanged(server, config, written, app, parts)],
    ['project', await shared(server, written, 'project', parts)],
    ['machine', await shared(server, written, 'machine', parts)],
  ]);
}
