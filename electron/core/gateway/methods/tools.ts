import { isList, isObject } from '#shared/json';
import type { Answer } from '#core/protocol/codec';
import type { Via } from '#core/call-path/passage';
import { textParam, tracked, type Job } from '../job';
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

export async function callTool(job: Job, via: Via = 'name'): Promise<Answer> {
  const { session, caller, params } = job;
  const name = textParam(params, 'name');
  const { answer, server } = await tracked(job, (options) =>
    session.services.calls.callTool(caller, name, params, options, via),
  );
  rememberLinks(session, server, answer.result?.value.content);
  return answer;
}
