// MCP Apps: a tool may name a `ui://` resource, which the agent shows as a view that can call the server's tools.
import type { McpUiClientCapabilities, McpUiToolVisibility } from '@modelcontextprotocol/ext-apps';
import type { ToolDefinition } from '#shared/catalog';
import { isList, isObject, type JsonObject } from '#shared/json';

export const APPS_EXTENSION = 'io.modelcontextprotocol/ui';
export const APPS_SETTINGS = { mimeTypes: ['text/html;profile=mcp-app'] } satisfies McpUiClientCapabilities;

const uiOf = ({ _meta: meta }: ToolDefinition): JsonObject =>
  isObject(meta) && isObject(meta.ui) ? meta.ui : {};

/** The resource that shows a tool's result, in the present spelling or the earlier one. */
export function viewOfTool(tool: ToolDefinition): string | undefined {
  const uri = uiOf(tool).resourceUri ?? (isObject(tool._meta) ? tool._meta['ui/resourceUri'] : undefined);
  return typeof uri === 'string' ? uri : undefined;
}

export function isVisibleTo(audience: McpUiToolVisibility, tool: ToolDefinition): boolean {
  const { visibility } = uiOf(tool);
  return !isList(visibility) || visibility.includes(audience);
}
