import { say } from '#shared/message';
import type { Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import type { ListName } from '#core/protocol/methods';
import { settledView, type Job } from '../job';
import { refusal } from '../messages';
import type { ListMethod } from '../view/view';
import { complete, getPrompt } from './prompts';
import { readResource } from './resources';
import { callInSearchMode } from './search-mode';
import { callTool } from './tools';

type MethodHandler = (job: Job) => Promise<Answer>;

/** A list comes whole, so no cursor is ever handed out. */
const list = (method: ListMethod, name: ListName): [string, MethodHandler] => [
  method,
  async ({ session, params, options }) => {
    if (params.value.cursor) return refusal(CODE.invalidParams, say('gateway:badCursor'));
    const { knows } = session.view.access;
    const { access } = await settledView(session, options.signal);
    await session.services.fleet.renewList(name, access.servers, session);
    return { result: session.viewKnowing(knows).lists[method]() };
  },
];

/** The methods that every protocol version has. */
export const METHODS = new Map<string, MethodHandler>([
  list('tools/list', 'tools'),
  list('prompts/list', 'prompts'),
  list('resources/list', 'resources'),
  list('resources/templates/list', 'resources'),
  ['tools/call', (job) => (job.session.view.searches ? callInSearchMode(job) : callTool(job))],
  ['prompts/get', getPrompt],
  ['resources/read', readResource],
  ['completion/complete', complete],
]);
