import { isDeepStrictEqual } from 'node:util';
import { isOwnGateway } from '#core/config/own-gateway';
import { literalSecrets } from '#core/editing/secrets/literal-secrets';
import type { ServerConfig } from '#shared/config';
import { TalariaError } from '#shared/errors';
import { say, type Message } from '#shared/message';
import { readDocument } from '../import/documents';
import type { FoundServer } from '../import/found';
import { identityOf } from '../import/plan';
import type { AppDocument } from './app-document';
import { destinationsOf, isDestination, type Destination } from './destinations';
import type { MoveDraft } from './move-draft';
import { BRIDGE_ENTRY, isOwnEntry } from './own-entries';

interface Known {
  name: string;
  written: ServerConfig;
}

const inheritsEnv = (config: ServerConfig): boolean => config.transport === 'stdio' && config.inherit_env;

/** The config's servers that are one of these, whatever their names and scopes. */
function knownAs(configs: ServerConfig[], { loaded }: MoveDraft): Known[] {
  const identities = configs.map(identityOf);
  return [...loaded.entries].flatMap(([name, entry]) =>
    'written' in entry && [entry.written, entry.config].some((form) => identities.includes(identityOf(form)))
      ? [{ name, written: entry.written }]
      : [],
  );
}

/** Notes on what the app loses by reusing an entry that the config already has. */
function notesOnReuse({ name: server, written }: Known, had: ServerConfig, app: string): Message[] {
  const filterOf = ({ tools }: ServerConfig): unknown => [tools.include, tools.exclude];
  const isFiltered = written.tools.include !== null || Boolean(written.tools.exclude?.length);
  const notes = [
    isFiltered &&
      !isDeepStrictEqual(filterOf(written), filterOf(had)) &&
      say('connect:notes.filtered', { server, app }),
    written.timeout < had.timeout && say('connect:notes.timeout', { server, seconds: written.timeout }),
  ];
  return notes.flatMap((note) => note || []);
}

/** Leads the app's entry to a server of the same scope that the config has, or else to a new one. */
function place(
  found: FoundServer,
  way: Destination,
  app: string,
  draft: MoveDraft,
): 'added' | 'reused' | 'stayed' {
  const { name } = found;
  const { config, side } = way;
  const alike = knownAs([config], draft).filter(
    ({ written }) => written.scope === config.scope && inheritsEnv(written) === inheritsEnv(config),
  );
  const known = alike.find((other) => other.name === name) ?? alike[0];
  const twins = knownAs([config, found.config], draft)
    .filter((other) => other.written.listed && other.written.scope !== config.scope)
    .map((other) => other.name);
  const server = known?.name ?? draft.freeName(name);
  if (known?.written.enabled === false) {
    draft.stayed.push({ name, reason: say('connect:stays.offHere', { server }) });
    return 'stayed';
  }
  if (!draft.isSwitchedOn(name, server)) return 'stayed';
  draft.route([name, server], { side, twins });
  draft.notes.push(...way.notes);
  if (known) {
    draft.notes.push(...notesOnReuse(known, config, app));
    return 'reused';
  }
  const [twin] = twins;
  draft.add(server, twin === undefined ? way.entry : { ...way.entry, listed: false });
  if (twin !== undefined) draft.notes.push(say('connect:notes.second', { twin, server, app }));
  else if (server !== name) draft.notes.push(say('connect:notes.renamed', { name, server }));
  if (config.transport !== 'stdio' && Object.keys(config.headers).length === 0)
    draft.notes.push(say('connect:notes.signIn', { name: server, app }));
  return 'added';
}

/** Returns whether secrets move with it. */
async function moveServer(found: FoundServer, document: AppDocument, draft: MoveDraft): Promise<boolean> {
  const { name } = found;
  const ways = await destinationsOf(found, document.entry(name), document.app, draft.parts);
  const chosen = draft.chosen(name);
  const [usual = 'machine'] = ways.keys();
  const scope = chosen ?? usual;
  const way = ways.get(scope) ?? say('connect:stays.oneScope');
  if (!isDestination(way)) {
    if (chosen) throw new TalariaError('invalid', say('connect:cannotShare', { name, scope, reason: way }));
    draft.stayed.push({ name, reason: way });
    return false;
  }
  const outcome = place(found, way, document.app.name, draft);
  const choices = [...ways].filter(([, other]) => isDestination(other)).map(([choice]) => choice);
  if (outcome !== 'stayed' && ways.size > 1) draft.offer({ name, scope }, choices);
  return outcome === 'added' && literalSecrets(way.config).length > 0;
}

/** Hands the servers that an app still runs by itself to the config in use. */
export async function moveServers(document: AppDocument, draft: MoveDraft): Promise<void> {
  const { app, text, format } = document;
  const { servers, problems } = readDocument(text, format.name, { app });
  let hasSecrets = false;
  for (const server of servers) {
    const { name, config, project } = server;
    const isTalaria = name === BRIDGE_ENTRY || isOwnGateway(config, draft.parts.sources.gatewayEndpoints());
    if (project !== undefined || !document.entries.has(name))
      draft.stayed.push({ name, reason: say('connect:stays.oneProject') });
    else if (isTalaria || isOwnEntry(document, document.entry(name))) continue;
    else if (!config.enabled) draft.stayed.push({ name, reason: say('connect:stays.disabled') });
    else if (await moveServer(server, document, draft)) hasSecrets = true;
  }
  for (const name of document.entries.keys()) {
    const problem = problems.findLast(({ server }) => server === name);
    if (problem && !servers.some((server) => server.name === name))
      draft.stayed.push({ name, reason: problem });
  }
  if (!hasSecrets) return;
  const { writer } = draft.parts.editing;
  draft.notes.push(
    say(writer.isSharedFile ? 'connect:notes.secretsToFile' : 'connect:notes.secretsToKeychain'),
  );
}
