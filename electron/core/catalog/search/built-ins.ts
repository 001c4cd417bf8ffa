import type { ToolDefinition } from '#shared/catalog';

export const SEARCH_LIMIT = { usual: 5, most: 50 };

export const SEARCH_TOOL: ToolDefinition = {
  name: 'mcp_talaria_search_tools',
  description:
    "Finds tools among all of the user's MCP servers. Describe the action and its object in a few keywords, " +
    'such as "create github issue". Answers the best matches with their input schemas. ' +
    'It matches words, not meaning: if nothing fits, name the service or try other words. ' +
    'Call one with mcp_talaria_call_tool.',
  inputSchema: {
    type: 'object',
    properties: {
      query: { type: 'string', description: 'What the tool should do' },
      limit: { type: 'integer', minimum: 1, maximum: SEARCH_LIMIT.most, default: SEARCH_LIMIT.usual },
    },
    required: ['query'],
  },
  annotations: { readOnlyHint: true },
};

export const CALL_TOOL: ToolDefinition = {
  name: 'mcp_talaria_call_tool',
  description: 'Calls a tool that mcp_talaria_search_tools found.',
  inputSchema: {
    type: 'object',
    properties: {
      name: { type: 'string', description: "The tool's name, exactly as found" },
      arguments: {
        type: 'object',
        description: 'Arguments that fit its input schema',
        additionalProperties: true,
      },
    },
    required: ['name'],
  },
};

/** All that an agent in `search` mode is given. */
export const BUILT_IN_TOOLS = [SEARCH_TOOL, CALL_TOOL];
