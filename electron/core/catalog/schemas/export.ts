import type { CatalogTool, ExportFormat } from '#shared/catalog';
import type { JsonObject } from '#shared/json';
import { repairSchema } from './repair';

function exportTool({ name, definition }: CatalogTool, format: ExportFormat): JsonObject {
  if (format === 'mcp') return { ...definition, name, longIntegers: undefined };
  const description = definition.description ?? definition.title ?? '';
  const schema = repairSchema(definition.inputSchema);
  return format === 'openai'
    ? { type: 'function', function: { name, description, parameters: schema } }
    : { name, description, input_schema: schema };
}

export function exportTools(tools: CatalogTool[], format: ExportFormat): JsonObject[] {
  return tools.map((tool) => exportTool(tool, format));
}
