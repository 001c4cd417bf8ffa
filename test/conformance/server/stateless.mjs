// The server behind the gateway in the run for 2026-07-28.
import { NO_ANSWER, notify, RpcError, serve } from '../../fixtures/fixture-server/rpc.mjs';
import { begin, extension, EXTENSION } from '../../fixtures/fixture-server/tasks.mjs';
import {
  block,
  capabilities,
  commonMethods,
  commonPrompts,
  commonTools,
  form,
  sampling,
  text,
} from './content.mjs';

const META = 'io.modelcontextprotocol/';
const announced = ({ _meta }) => _meta[`${META}clientCapabilities`];

const elicit = (field, type = 'string') => ({
  method: 'elicitation/create',
  params: form(`What is the ${field}?`, { [field]: { type } }),
});
const sample = { method: 'sampling/createMessage', params: sampling('Name a city') };
const roots = { method: 'roots/list', params: {} };

/** Asks each round's questions in turn. The state is the number of the round that was asked. */
const inRounds =
  (rounds, result = text('state-ok')) =>
  ({ requestState = '0', inputResponses = {} }) => {
    const isAnswered = Object.keys(rounds[requestState]).every((key) => key in inputResponses);
    const next = Number(requestState) + Number(isAnswered);
    return rounds[next]
      ? { resultType: 'input_required', inputRequests: rounds[next], requestState: `${next}` }
      : result;
  };

const listeners = new Map();

function grow(list, handlers) {
  handlers[`added_${Object.keys(handlers).length}`] = () => text('New');
  for (const [id, wanted] of listeners) {
    if (wanted[`${list}ListChanged`])
      notify(`notifications/${list}/list_changed`, { _meta: { [`${META}subscriptionId`]: id } });
  }
  return text('Changed');
}

const prompts = {
  ...commonPrompts,
  test_input_required_result_prompt: inRounds([{ user_context: elicit('context') }], {
    messages: [{ role: 'user', content: block('With context') }],
  }),
};

const tools = {
  ...commonTools(notify),
  ...extension.tools,
  greet: (params) => text(`Hello, ${params.arguments.name}!`),
  test_tool_with_task(params) {
    const answer = params.inputResponses?.user_name;
    if (!answer) return inRounds([{ user_name: elicit('name') }])(params);
    return extension.created(begin(async () => text(`Hello, ${answer.content.name}`)));
  },
  test_trigger_tool_change: () => grow('tools', tools),
  test_trigger_prompt_change: () => grow('prompts', prompts),
  test_missing_capability(params) {
    if (announced(params).sampling) return text('Could sample');
    throw new RpcError(-32021, 'This needs sampling', { requiredCapabilities: { sampling: {} } });
  },
  // Logs whether or not it was asked to, so that it is the gateway that is tested.
  test_logging_tool() {
    notify('notifications/message', { level: 'info', data: 'Unasked' });
    return text('Logged');
  },
  test_streaming_elicitation: inRounds([{ user_name: elicit('name') }]),
  test_input_required_result_elicitation: inRounds([{ user_name: elicit('name') }]),
  test_input_required_result_sampling: inRounds([{ capital_question: sample }]),
  test_input_required_result_list_roots: inRounds([{ client_roots: roots }]),
  test_input_required_result_request_state: inRounds([{ confirm: elicit('ok', 'boolean') }]),
  test_input_required_result_tampered_state: inRounds([{ confirm: elicit('ok', 'boolean') }]),
  test_input_required_result_multiple_inputs: inRounds([
    { user_name: elicit('name'), greeting: sample, client_roots: roots },
  ]),
  test_input_required_result_multi_round: inRounds([{ step1: elicit('name') }, { step2: elicit('color') }]),
  test_input_required_result_capabilities(params) {
    const can = announced(params);
    return inRounds([{ ...(can.sampling && { sample }), ...(can.elicitation && { name: elicit('name') }) }])(
      params,
    );
  },
};

await serve(
  {
    ...commonMethods(tools, prompts),
    ...extension.methods,
    'server/discover': () => ({
      resultType: 'complete',
      supportedVersions: ['2026-07-28'],
      capabilities: { ...capabilities, extensions: { [EXTENSION]: {} } },
    }),
    'subscriptions/listen'({ notifications }, { id }) {
      listeners.set(id, notifications);
      notify('notifications/subscriptions/acknowledged', {
        notifications,
        _meta: { [`${META}subscriptionId`]: id },
      });
      return NO_ANSWER;
    },
  },
  (method, params) => method === 'notifications/cancelled' && listeners.delete(params.requestId),
);
