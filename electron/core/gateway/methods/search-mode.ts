import type { CatalogTool } from '#shared/catalog';
import { TalariaError } from '#shared/errors';
import { isObject } from '#shared/json';
import { say } from '#shared/message';
import { isReadOnly } from '#core/agents/tool-rights';
import { toolError } from '#core/calls/call';
import { CALL_READ_TOOL, CALL_TOOL, SEARCH_LIMIT, SEARCH_TOOL } from '#core/catalog/search/built-ins';
import { toolList } from '#core/catalog/listing/long-integers';
import { byIdentity } from '#core/base/memo';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import type { Answer } from '#core/protocol/codec';
import type { Via } from '#core/call-path/passage';
import { introduced } from '#core/catalog/instructions';
import { ToolSearch } from '#core/catalog/search/search';
import { settledView, textParam, type Job } from '../job';
import type { Session } from '../session';
import type { View } from '../view/view';
import { callTool } from './tools';

// A view lasts until the catalog or the agent's rights change, and so does its index.
const searchOf = byIdentity(({ access }: View) => {
  return new ToolSearch(
    access.tools().filter(({ withheld }) => !withheld),
    (server) => access.reach.about(server),
  );
});

/** A server's instructions come with its first hit, so that those of servers never used cost nothing. */
function newInstructions({ instructed }: Session, { access: { reach } }: View, found: CatalogTool[]): string {
  const texts = found.flatMap(({ server: name }) => {
    const server = reach.find(name);
    const text = server && !instructed.has(name) && reach.instructionsOf(server);
    if (text) instructed.add(name);
    return text ? introduced(name, text) : [];
  });
  return texts.join('\n\n');
}

async function searchTools({ session, options }: Job, args: Payload): Promise<Answer> {
  const query = textParam(args, 'query');
  const limit = args.value.limit ?? SEARCH_LIMIT.usual;
  if (typeof limit !== 'number' || limit < 1)
    throw new TalariaError('invalid', say('calls:search.badLimit', SEARCH_LIMIT));
  session.services.agents.touch(session.name);
  const view = await settledView(session, options.signal);
  const search = searchOf(view);
  const found = search.find(query, Math.min(limit, SEARCH_LIMIT.most));
  const structuredContent = toolList(
    found.map(({ name, definition }) => ({
      ...definition,
      name,
      call_with: (isReadOnly(definition) ? CALL_READ_TOOL : CALL_TOOL).name,
    })),
  );
  const instructions = newInstructions(session, view, found);
  const whole = instructions ? structuredContent.with({ instructions }) : structuredContent;
  return {
    result: EMPTY_PAYLOAD.with({ content: [{ type: 'text', text: whole.text }], structuredContent: whole }),
  };
}

function callFoundTool(job: Job, args: Payload, via: Via): Promise<Answer> {
  const name = textParam(args, 'name');
  if (!isObject(args.value.arguments ?? {}))
    throw new TalariaError('invalid', say('calls:search.badArguments'));
  const params = job.params.with({ name, arguments: args.member('arguments') ?? EMPTY_PAYLOAD });
  return callTool({ ...job, params }, via);
}

const BUILT_INS = new Map<string, (job: Job, args: Payload) => Promise<Answer>>([
  [SEARCH_TOOL.name, searchTools],
  [CALL_TOOL.name, (job, args) => callFoundTool(job, args, 'call-tool')],
  [CALL_READ_TOOL.name, (job, args) => callFoundTool(job, args, 'read-tool')],
]);

/** `tools/call` for an agent in `search` mode. A slip in using a built-in tool is a result, so that the model reads it. */
export async function callInSearchMode(job: Job): Promise<Answer> {
  const builtIn = BUILT_INS.get(textParam(job.params, 'name'));
  if (!builtIn) return callTool(job);
  try {
    return await builtIn(job, job.params.member('arguments') ?? EMPTY_PAYLOAD);
  } catch (error) {
    if (error instanceof TalariaError) return { result: Payload.of(toolError(error.message)) };
    throw error;
  }
}
