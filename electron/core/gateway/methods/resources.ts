import { TalariaError } from '#shared/errors';
import { isList, isObject } from '#shared/json';
import { say } from '#shared/message';
import type { Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { forward, settledView, textParam, type Job } from '../job';
import { refusal } from '../messages';
import type { Session } from '../session';
import { qualify, type Located } from '../view/resources';

/** Where a URI leads. Between two servers Talaria does not guess, and neither is told what was asked. */
export function locate({ view, resourceLinks }: Session, uri: string): Located | undefined {
  const found = view.resources().locate(uri, resourceLinks.get(uri));
  if (found.length < 2) return found[0];
  const choices = found.map(({ server }) => qualify(server, uri)).join(', ');
  throw new TalariaError('invalid', say('gateway:ambiguousResource', { uri, choices }));
}

export const unknownResource = (uri: string): Answer =>
  refusal(CODE.resourceNotFound, say('gateway:unknownResource', { uri }), { uri });

export async function readResource(job: Job): Promise<Answer> {
  const uri = textParam(job.params, 'uri');
  await settledView(job.session, job.options.signal);
  const found = locate(job.session, uri);
  if (!found) return unknownResource(uri);
  if (found.uri === uri) return forward(job, 'resources', found.server, job.params);

  const answer = await forward(job, 'resources', found.server, job.params.with({ uri: found.uri }));
  const contents = answer.result?.value.contents;
  if (!answer.result || !isList(contents)) return answer;
  const qualified = contents.map((item) =>
    isObject(item) && typeof item.uri === 'string' ? { ...item, uri: qualify(found.server, item.uri) } : item,
  );
  return { result: answer.result.with({ contents: qualified }) };
}
