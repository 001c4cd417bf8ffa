import type { CatalogTool, Offering, UtilityName } from '#shared/catalog';
import { isObject, type JsonObject } from '#shared/json';
import { discover } from '../catalog/discover';
import { utilityRequest, utilityResult } from '../catalog/utility';
import type { Answer, Connection } from '../connections/connection';
import { Payload } from '../json/payload';
import type { Call } from './call';

const LIST_OF: Partial<Record<UtilityName, 'resources' | 'prompts'>> = {
  list_resources: 'resources',
  list_prompts: 'prompts',
};

function send(
  connection: Connection,
  call: Call,
  method: string,
  params: Payload,
  inputSchema?: JsonObject,
): Promise<Answer> {
  // Progress is asked for even when the caller does not want it, because it keeps a slow call alive.
  const onProgress = (progress: Payload): void => {
    call.deadline.extend();
    call.options.onProgress?.(progress);
  };
  return connection.request(method, params, { signal: call.signal, onProgress, inputSchema });
}

async function sendUtility(
  connection: Connection,
  call: Call,
  utility: UtilityName,
  args: unknown,
): Promise<Answer> {
  // Lists are read afresh: many servers change them without saying so.
  const list = LIST_OF[utility];
  const { lists } = await discover(connection, call.signal, list ? [list] : []);
  const { capabilities } = connection;
  const offering: Offering = { capabilities, tools: [], resources: [], templates: [], prompts: [], ...lists };
  const request = utilityRequest(utility, isObject(args) ? args : {}, offering);
  if (request.result) return { result: request.result };
  const answer = await send(connection, call, request.method, request.params);
  return answer.result ? { result: utilityResult(utility, answer.result) } : answer;
}

/** Sends a tool call under the tool's original name. `params` are those of `tools/call`. */
export function sendTool(
  connection: Connection,
  call: Call,
  tool: CatalogTool,
  params: Payload,
): Promise<Answer> {
  if (tool.utility) return sendUtility(connection, call, tool.utility, params.value.arguments);
  const { name, inputSchema } = tool.definition;
  return send(
    connection,
    call,
    'tools/call',
    params.value.name === name ? params : params.with({ name }),
    inputSchema,
  );
}
