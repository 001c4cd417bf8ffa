import type { CatalogTool, ToolDefinition } from '#shared/catalog';

export const SEARCH_LIMIT = { usual: 5, most: 50 };

export const SEARCH_TOOL: ToolDefinition = {
  name: 'mcp_talaria_search_tools',
  description:
    "Finds tools among all of the user's MCP servers. Describe the action and its object in a few keywords, " +
    'such as "create github issue". Answers the best matches with their input schemas. ' +
    'It matches words, not meaning: if nothing fits, name the service or try other words. ' +
    'Each match names the tool to call it with, as "call_with".',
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
  description: 'Calls any tool that mcp_talaria_search_tools found. It may change or delete things.',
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
  annotations: { readOnlyHint: false, destructiveHint: true },
};

/** An app's own permission rules see only these names, so reading has one that is safe to allow for good. */
export const CALL_READ_TOOL: ToolDefinition = {
  name: 'mcp_talaria_call_read_tool',
  description: 'Calls a read-only tool that mcp_talaria_search_tools found. It refuses any other.',
  inputSchema: CALL_TOOL.inputSchema,
  annotations: { readOnlyHint: true },
};

export const BUILT_IN_TOOLS = [SEARCH_TOOL, CALL_TOOL, CALL_READ_TOOL];

const MOST_NAMED_SERVERS = 50;

/** All that an agent in `search` mode is given, when `tools` are those that it can find. */
export function builtInTools(tools: CatalogTool[], isReadOnly: boolean): ToolDefinition[] {
  const servers = [...new Set(tools.map(({ server }) => server))];
  const named = [
    ...servers.slice(0, MOST_NAMED_SERVERS),
    ...(servers.length > MOST_NAMED_SERVERS ? ['…'] : []),
  ];
  const description = `${SEARCH_TOOL.description ?? ''} Servers: ${named.join(', ') || 'none'}.`;
  return [{ ...SEARCH_TOOL, description }, ...(isReadOnly ? [] : [CALL_TOOL]), CALL_READ_TOOL];
}
