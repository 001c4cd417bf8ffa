// The server behind the gateway in the run for 2025-11-25.
import { ask, notify, serve } from '../../fixtures/fixture-server/rpc.mjs';
import { capabilities, commonMethods, commonPrompts, commonTools, form, sampling, text } from './content.mjs';

const titled = (...values) => values.map((value) => ({ const: value, title: value.toUpperCase() }));
const options = ['option1', 'option2', 'option3'];

async function relay(method, params) {
  const { result, error } = await ask(method, params);
  return { ...text(JSON.stringify(result ?? error)), isError: !result };
}

const elicit = (message, properties) => relay('elicitation/create', form(message, properties));

const tools = {
  ...commonTools(notify),
  test_tool_with_logging() {
    for (const data of ['Started', 'Working', 'Done'])
      notify('notifications/message', { level: 'info', data });
    return text('Logged');
  },
  test_sampling: (params) => relay('sampling/createMessage', sampling(params.arguments.prompt)),
  test_elicitation: (params) =>
    elicit(params.arguments.message, { username: { type: 'string' }, email: { type: 'string' } }),
  test_elicitation_sep1034_defaults: () =>
    elicit('Check these', {
      name: { type: 'string', default: 'John Doe' },
      age: { type: 'integer', default: 30 },
      score: { type: 'number', default: 95.5 },
      status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
      verified: { type: 'boolean', default: true },
    }),
  test_elicitation_sep1330_enums: () =>
    elicit('Choose', {
      untitledSingle: { type: 'string', enum: options },
      titledSingle: { type: 'string', oneOf: titled('value1', 'value2') },
      legacyEnum: { type: 'string', enum: ['opt1', 'opt2'], enumNames: ['One', 'Two'] },
      untitledMulti: { type: 'array', items: { type: 'string', enum: options } },
      titledMulti: { type: 'array', items: { anyOf: titled('value1', 'value2') } },
    }),
};

const done = () => ({});
const serverInfo = { name: 'conformance', version: '1.0.0' };

await serve(
  {
    ...commonMethods(tools, commonPrompts),
    initialize: () => ({ protocolVersion: '2025-11-25', capabilities, serverInfo }),
    ping: done,
    'logging/setLevel': done,
    'resources/subscribe': done,
    'resources/unsubscribe': done,
  },
  done,
);
