// What the suite expects of a server in both eras. The names are the suite's.
import { setTimeout as sleep } from 'node:timers/promises';
import { RpcError } from '../../fixtures/fixture-server/rpc.mjs';
import { PIXEL } from '../../fixtures/fixture-server/samples.mjs';

const SILENCE = 'UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=';
const image = { type: 'image', mimeType: 'image/png', data: PIXEL };
const embedded = (uri) => ({ type: 'resource', resource: { uri, mimeType: 'text/plain', text: 'Inside' } });
const fromUser = (...blocks) => ({ messages: blocks.map((content) => ({ role: 'user', content })) });
const describe = (name) => ({ name, description: `The fixture ${name}.` });

export const block = (text) => ({ type: 'text', text });
export const text = (value) => ({ content: [block(value)] });

export const form = (message, properties) => ({ message, requestedSchema: { type: 'object', properties } });

export const sampling = (prompt) => ({ ...fromUser(block(prompt)), maxTokens: 100 });

export const commonTools = (notify) => ({
  test_simple_text: () => text('Plain words'),
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({ content: [{ type: 'audio', mimeType: 'audio/wav', data: SILENCE }] }),
  test_embedded_resource: () => ({ content: [embedded('test://embedded-resource')] }),
  test_multiple_content_types: () => ({ content: [block('Three kinds'), image, embedded('test://mixed')] }),
  test_error_handling: () => ({ ...text('This one always fails'), isError: true }),
  async test_tool_with_progress({ _meta }) {
    for (const progress of [0, 50, 100]) {
      notify('notifications/progress', { progressToken: _meta.progressToken, progress, total: 100 });
      await sleep(50);
    }
    return text('Finished');
  },
});

export const commonPrompts = {
  test_simple_prompt: () => fromUser(block('Say something')),
  test_prompt_with_arguments: ({ arguments: { arg1, arg2 } }) => fromUser(block(`Use ${arg1} and ${arg2}`)),
  test_prompt_with_embedded_resource: (params) => fromUser(embedded(params.arguments.resourceUri)),
  test_prompt_with_image: () => fromUser(image, block('Describe it')),
};

const RESOURCES = {
  'test://static-text': { mimeType: 'text/plain', text: 'Never changes' },
  'test://static-binary': { mimeType: 'image/png', blob: PIXEL },
  'test://watched-resource': { mimeType: 'text/plain', text: 'Watched' },
};

export const capabilities = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { subscribe: true },
  completions: {},
  logging: {},
};

/** `tools` and `prompts` map each name to its handler, and may grow. */
export const commonMethods = (tools, prompts) => ({
  'tools/list': () => ({
    tools: Object.keys(tools).map((name) => ({ ...describe(name), inputSchema: { type: 'object' } })),
  }),
  'tools/call': (params) => tools[params.name](params),
  'prompts/list': () => ({ prompts: Object.keys(prompts).map(describe) }),
  'prompts/get': (params) => prompts[params.name](params),
  'resources/list': () => ({ resources: Object.keys(RESOURCES).map((uri) => ({ uri, ...describe(uri) })) }),
  'resources/templates/list': () => ({
    resourceTemplates: [{ uriTemplate: 'test://template/{id}/data', ...describe('data') }],
  }),
  'resources/read'({ uri }) {
    const id = /^test:\/\/template\/(.+)\/data$/.exec(uri)?.[1];
    const found = id ? { mimeType: 'application/json', text: JSON.stringify({ id }) } : RESOURCES[uri];
    if (!found) throw new RpcError(-32002, 'No such resource', { uri });
    return { contents: [{ uri, ...found }] };
  },
  'completion/complete': () => ({ completion: { values: ['paris'] } }),
});
