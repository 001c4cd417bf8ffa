import { readAt } from '#core/editing/yaml/reading';
import { expandEntry } from '#core/config/load';
import { isOwnGateway } from '#core/config/own-gateway';
import type { Problem } from '#shared/config';
import { say, type Message } from '#shared/message';
import { readDocument } from '../import/documents';
import type { FoundServer } from '../import/found';
import type { AppDocument } from './app-document';
import { BRIDGE_ENTRY, isOwnEntry } from './own-entries';
import type { ConnectParts } from './parts';
import type { Move } from './connector';

/** Settings by which an app gives a server what it needs, and that Talaria has no match for. */
const APP_ONLY_KEYS = ['envFile', 'headersHelper', 'authProviderType'];

/** Why the server would not work under Talaria as it does under its app, if it would not. */
async function obstacle(
  { name, entry: written, config, projectBound }: FoundServer,
  problems: Problem[],
  document: AppDocument,
  parts: ConnectParts,
): Promise<Message | null> {
  const reported = (id: string): Problem | undefined =>
    problems.find(({ server, phrase }) => server === name && phrase.id === id);
  if (projectBound) return say('connect:stays.project');
  if (!config.enabled) return say('connect:stays.disabled');
  const key =
    APP_ONLY_KEYS.find((known) => readAt(document.entry(name), [known]) !== null) ??
    reported('apps:variable.unknown')?.phrase.values.name;
  if (key) return say('connect:stays.key', { key });
  const { entry } = await expandEntry(name, written, parts.config.current.location, parts.sources);
  if ('problem' in entry) return say('connect:stays.error', { reason: entry.problem });
  const [unset] = entry.unset;
  return unset === undefined ? null : say('connect:stays.variable', { name: unset });
}

/** The app's own servers: those that Talaria can run in its place, and those that stay. */
export async function sortOut(
  document: AppDocument,
  parts: ConnectParts,
): Promise<Pick<Move, 'stayed'> & { movable: FoundServer[] }> {
  const { servers, problems } = readDocument(document.text, document.format.name, { app: document.app });
  const stayed: Move['stayed'] = [];
  const movable: FoundServer[] = [];
  for (const server of servers) {
    const { name, config, projectBound } = server;
    const isTalaria = name === BRIDGE_ENTRY || isOwnGateway(config, parts.sources.gatewayPort());
    if (!projectBound && (isTalaria || isOwnEntry(document, document.entry(name)))) continue;
    const reason = document.entries.has(name)
      ? await obstacle(server, problems, document, parts)
      : say('connect:stays.project');
    if (reason) stayed.push({ name, reason });
    else movable.push(server);
  }
  for (const name of document.entries.keys()) {
    const problem = problems.findLast(({ server }) => server === name);
    if (problem && !servers.some((server) => server.name === name)) stayed.push({ name, reason: problem });
  }
  return { movable, stayed };
}
