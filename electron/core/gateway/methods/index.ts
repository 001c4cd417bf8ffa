import { say } from '#shared/message';
import type { Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { settledView, type Job } from '../job';
import { refusal } from '../messages';
import type { ListMethod } from '../view/view';
import { complete, getPrompt } from './prompts';
import { readResource } from './resources';
import { callInSearchMode } from './search-mode';
import { callTool } from './tools';

type Method = (job: Job) => Promise<Answer>;

/** A list comes whole, so no cursor is ever handed out. */
const list = (method: ListMethod): [string, Method] => [
  method,
  async ({ session, params, options }) =>
    params.value.cursor
      ? refusal(CODE.invalidParams, say('gateway:badCursor'))
      : { result: (await settledView(session, options.signal)).lists[method]() },
];

/** The methods that every protocol version has. */
export const METHODS = new Map<string, Method>([
  list('tools/list'),
  list('prompts/list'),
  list('resources/list'),
  list('resources/templates/list'),
  ['tools/call', (job) => (job.session.view.searches ? callInSearchMode(job) : callTool(job))],
  ['prompts/get', getPrompt],
  ['resources/read', readResource],
  ['completion/complete', complete],
]);
