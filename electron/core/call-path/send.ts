import type { CatalogTool, Offering, ToolDefinition, UtilityName } from '#shared/catalog';
import { isObject, type JsonObject } from '#shared/json';
import { discover } from '#core/catalog/listing/discover';
import { utilityRequest, utilityResult } from '#core/catalog/utility';
import type { RequestOptions } from '#core/connections/connection';
import { Payload } from '#core/base/payload';
import { keyed } from '#core/questions/question';
import { toAbortSignal } from '#core/base/signal';
import { toolError } from '#core/calls/call';
import type { Answer } from '#core/protocol/codec';
import { metaOf, withoutMeta } from '#core/protocol/meta';
import type { ListName } from '#core/protocol/methods';
import { CODE } from '#core/protocol/codes';
import {
  hasExtension,
  readTask,
  runsCoreTasks,
  taskSupportOf,
  TASKS_EXTENSION,
  withExtension,
} from '#core/protocol/tasks';
import { completeInputRounds } from './input-rounds';
import { isLogLevel, LOG_LEVEL_META, widenLogLevel } from './log-levels';
import { TaskRun, type Turn } from './task-run';

const LIST_OF: Partial<Record<UtilityName, ListName>> = {
  list_resources: 'resources',
  list_prompts: 'prompts',
};

/** The members of a request that say what is asked for. */
const CHECKED = ['name', 'arguments', 'uri', 'ref'];

/** As the most lenient parsers read a key: in any case, without separators, and up to a NUL. */
const folded = (key: string): string =>
  key
    .replace(/\0.*|[-_]/gs, '')
    .toUpperCase()
    .toLowerCase();

/**
 * Parsers differ on which of two like keys wins, so a request goes with one spelling of each that was checked.
 * `with` writes each key once.
 */
function unambiguous(params: Payload, changes: JsonObject = {}): Payload {
  const twins = Object.keys(params.value).filter(
    (key) => !CHECKED.includes(key) && CHECKED.includes(folded(key)),
  );
  return params.with(
    twins.length === 0
      ? changes
      : { ...Object.fromEntries(twins.map((key) => [key, undefined])), ...changes },
  );
}

function send(turn: Turn, method: string, params: Payload, tool?: ToolDefinition): Promise<Answer> {
  const { call, instance, connection, scrubber } = turn;
  const { relay } = instance;
  const options: RequestOptions = {
    signal: call.signal,
    inputSchema: tool?.inputSchema,
    sender: call.caller.session,
    // Progress is asked for even when the caller does not want it, because it keeps a slow call alive.
    onProgress(progress) {
      call.deadline.extend();
      const { message } = progress.value;
      const scrubbed = typeof message === 'string' ? scrubber.scrub(message) : message;
      call.options.onProgress?.(scrubbed === message ? progress : progress.with({ message: scrubbed }));
    },
    expectLateAnswer: () => relay.expectLateAnswer(call),
    listener: {
      onNotification: (name, values) => relay.notified(name, values, call),
      onRequest: (name, values, signal) => relay.requested(name, values, signal, call),
    },
  };
  if (connection.era === 'stateless') return sendInRounds(turn, method, params, options);
  const level = metaOf(params)[LOG_LEVEL_META];
  if (isLogLevel(level)) widenLogLevel(connection, level);
  const plain = isLogLevel(level) ? withoutMeta(params, LOG_LEVEL_META) : params;
  const support = tool && runsCoreTasks(connection.capabilities) && taskSupportOf(tool);
  const { task } = plain.value;
  if (support !== 'required' && !(support === 'optional' && call.options.onTask))
    return connection.request(method, withoutTask(plain), options);
  return connection
    .request(method, plain.with({ task: isObject(task) ? task : {} }), options)
    .then((answer) => {
      const made = readTask(answer.result?.value.task);
      return made ? new TaskRun(turn, options, made).run() : answer;
    });
}

const withoutTask = (params: Payload): Payload =>
  'task' in params.value ? params.with({ task: undefined }) : params;

function needsTasks({ error }: Answer): boolean {
  const { code, data } = error?.value ?? {};
  const required = code === CODE.missingCapability && isObject(data) && data.requiredCapabilities;
  return isObject(required) && hasExtension(required, TASKS_EXTENSION);
}

/** Between rounds nothing runs on the server, so the call gives up its turn: its agent may never come back. */
async function sendInRounds(
  turn: Turn,
  method: string,
  params: Payload,
  options: RequestOptions,
): Promise<Answer> {
  const { call, instance, connection } = turn;
  const { agent, onTask } = call.options;
  const { queue, supervisor, relay } = instance;
  const capabilities = relay.capabilitiesFor(agent ?? null);
  const allowingTasks = (): JsonObject => withExtension(capabilities, TASKS_EXTENSION, {});
  options.capabilities = onTask ? allowingTasks() : capabilities;

  async function sendRound(round: Payload): Promise<Answer> {
    call.signal.throwIfAborted();
    if (!queue.running.has(call)) {
      // The server may have been stopped as idle while the user thought.
      supervisor.demand();
      if (!queue.tryEnter(call)) await queue.enter(call);
    }
    return (supervisor.connection ?? connection).request(method, round, options);
  }

  async function ask(key: string, name: string, values: Payload): Promise<Answer> {
    queue.leave(call);
    const answer = await relay.ask(
      [call],
      agent ? keyed(agent, key) : null,
      name,
      values,
      toAbortSignal(call.signal),
    );
    call.signal.throwIfAborted();
    return answer;
  }

  let answer = await completeInputRounds(withoutTask(params), sendRound, ask);
  // Tasks were not offered, since the caller knows none. If the server insists on one, Talaria follows it instead.
  if (!onTask && method === 'tools/call' && needsTasks(answer)) {
    options.capabilities = allowingTasks();
    answer = await completeInputRounds(withoutTask(params), sendRound, ask);
  }
  const made = answer.result?.value.resultType === 'task' ? readTask(answer.result.value) : undefined;
  return made
    ? new TaskRun({ ...turn, connection: supervisor.connection ?? connection }, options, made).run()
    : answer;
}

async function sendUtility(turn: Turn, utility: UtilityName, args: unknown): Promise<Answer> {
  const { connection, call } = turn;
  // Lists are read afresh: many servers change them without saying so.
  const list = LIST_OF[utility];
  const { lists, notes } = await discover(connection, toAbortSignal(call.signal), list ? [list] : [], {
    needsAnswers: true,
  });
  if (list && !lists[list])
    return { result: Payload.of(toolError(notes.map(({ message }) => message).join('\n'))) };
  const { capabilities } = connection;
  const offering: Offering = { capabilities, tools: [], resources: [], templates: [], prompts: [], ...lists };
  const request = utilityRequest(utility, isObject(args) ? args : {}, offering);
  if (request.result) return { result: request.result };
  const answer = await send(turn, request.method, request.params);
  return answer.result ? { result: utilityResult(utility, answer.result) } : answer;
}

/** Sends a tool call under the tool's original name. `params` are those of `tools/call`. */
export function sendTool(turn: Turn, tool: CatalogTool, params: Payload): Promise<Answer> {
  if (tool.utility) return sendUtility(turn, tool.utility, params.value.arguments);
  return send(turn, 'tools/call', unambiguous(params, { name: tool.definition.name }), tool.definition);
}

export function sendRequest(turn: Turn, method: string, params: Payload): Promise<Answer> {
  const ref = params.member('ref');
  return send(turn, method, unambiguous(params, ref && { ref: unambiguous(ref) }));
}
