import { TalariaError } from '#shared/errors';
import { isList, isObject } from '#shared/json';
import { say } from '#shared/message';
import type { Answer } from '#core/connections/connection';
import type { ManagedServer } from '#core/servers/managed-server';
import { onServer, textParam, type Job } from '../job';
import type { Session } from '../session';

const MOST_LINKS = 1000;

/** A result is not altered, so a URI in it stays unqualified. This lets `resources/read` find its server. */
function rememberLinks({ resourceLinks }: Session, server: string, content: unknown): void {
  for (const block of isList(content) ? content : []) {
    if (!isObject(block)) continue;
    const { uri } = isObject(block.resource) ? block.resource : block;
    if (typeof uri !== 'string') continue;
    resourceLinks.delete(uri);
    resourceLinks.set(uri, server);
  }
  for (const oldest of resourceLinks.keys()) {
    if (resourceLinks.size <= MOST_LINKS) break;
    resourceLinks.delete(oldest);
  }
}

/** The servers that may have this tool though the catalog does not show it. */
function unlistedOwners({ view, services: { fleet } }: Session, name: string): ManagedServer[] {
  const owners = view.only === null ? fleet.unlistedOwnersOf(name) : fleet.all;
  return owners.filter((server) => view.sees(server.name) && server.isUnlisted);
}

/** Each server is waited for once: it can still be unlisted when the agent's own connection to it is up. */
export async function callTool(job: Job, awaited: ManagedServer[] = []): Promise<Answer> {
  const { session, caller, params, options } = job;
  const { calls } = session.services;
  const name = textParam(params, 'name');
  const tool = session.view.tools().find(name);
  if (tool) {
    const { answer } = await onServer(job, tool.server, () => calls.callTool(caller, tool, params, options));
    rememberLinks(session, tool.server, answer.result?.value.content);
    return answer;
  }
  const owner = unlistedOwners(session, name).find((server) => !awaited.includes(server));
  if (!owner) throw new TalariaError('not-found', say('calls:unknownTool', { tool: name }));
  const failure = await onServer(job, owner.name, () => calls.awaitListing(caller, owner, name, options));
  return failure?.answer ?? callTool(job, [...awaited, owner]);
}
