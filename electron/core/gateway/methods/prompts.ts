import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import type { Feature } from '#core/call-path/access';
import type { Answer } from '#core/protocol/codec';
import { forward, settledView, textParam, type Job } from '../job';
import { locate, unknownResource } from './resources';

const NO_COMPLETIONS: Answer = { result: Payload.of({ completion: { values: [] } }) };

async function findPrompt(
  { session, options }: Job,
  name: string,
): Promise<{ server: string; name: string }> {
  const found = (await settledView(session, options.signal)).prompts().find(name);
  if (!found) throw new TalariaError('not-found', say('gateway:unknownPrompt', { name }));
  return found;
}

export async function getPrompt(job: Job): Promise<Answer> {
  const { server, name } = await findPrompt(job, textParam(job.params, 'name'));
  return forward(job, 'prompts', server, job.params.with({ name }));
}

function completeOn(job: Job, kind: Feature, name: string, ref: Payload): Answer | Promise<Answer> {
  const { reach, only } = job.session.view.access;
  const server = reach.find(name);
  // `/mcp` announces completions for all its servers, whether or not this one has them.
  const isMissing = only === null && !(server && reach.offeringOf(server)?.capabilities.completions);
  return isMissing ? NO_COMPLETIONS : forward(job, kind, name, job.params.with({ ref }));
}

/** Completes an argument of a prompt or of a resource template. */
export async function complete(job: Job): Promise<Answer> {
  const ref = job.params.member('ref') ?? EMPTY_PAYLOAD;
  if (textParam(ref, 'type') === 'ref/prompt') {
    const { server, name } = await findPrompt(job, textParam(ref, 'name'));
    return completeOn(job, 'prompts', server, ref.with({ name }));
  }
  const uri = textParam(ref, 'uri');
  await settledView(job.session, job.options.signal);
  const found = locate(job.session, uri);
  return found
    ? completeOn(job, 'resources', found.server, ref.with({ uri: found.uri }))
    : unknownResource(uri);
}
