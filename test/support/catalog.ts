import { buildCatalog } from '#core/catalog/catalog';
import { toolsetSwitch } from '#core/catalog/toolsets';

export const tool = (name: string, rest = {}) => ({ name, inputSchema: { type: 'object' }, ...rest });

export const offering = (rest = {}) => ({
  capabilities: { tools: {} },
  tools: [],
  resources: [],
  templates: [],
  prompts: [],
  ...rest,
});

/** A server with tools of these names, or with `null` one that has not connected. */
export function source(name: string, tools: string[] | null, { policy = {}, capabilities = {} } = {}) {
  return {
    name,
    policy: { include: null, exclude: null, ask: null, resources: true, prompts: true, ...policy },
    offering: tools && offering({ capabilities, tools: tools.map((each) => tool(each)) }),
  };
}

export const catalogOf = (servers, lists = {}) =>
  buildCatalog(
    servers,
    toolsetSwitch(
      { enabled: [], disabled: [], ...lists },
      servers.map(({ name }) => name),
    ),
  );

export const namesOf = (items) => items.map((item) => item.name);

export const idsOf = (messages) => messages.map(({ phrase }) => phrase.id.replace('catalog:', ''));
