import type { CatalogTool, PromptDefinition } from '#shared/catalog';
import type { OutputOf } from '#shared/contract/index';

export type Kind = 'tools' | 'resources' | 'prompts';
export type Offered = OutputOf<'servers.offering'>;

/** One row of a server's Tools tab. */
export type Entry = { id: string; name: string; summary: string } & (
  | { type: 'tool'; tool: CatalogTool }
  | { type: 'resource' | 'template'; uri: string; description: unknown }
  | { type: 'prompt'; prompt: PromptDefinition; description: unknown }
);

/** The exposed name cannot be the id: a withheld tool may share it, and a row must keep its id when it is switched. */
export function toolId({ server, definition, utility }: CatalogTool): string {
  return JSON.stringify([server, definition.name, utility]);
}

/** The same for a tool of the server's own, by its original name. */
export const ownToolId = (server: string, name: string): string => JSON.stringify([server, name, null]);

export function entriesOf(
  tools: CatalogTool[],
  { resources, templates, prompts }: Offered,
): Record<Kind, Entry[]> {
  return {
    tools: tools.map((tool) => ({
      type: 'tool',
      id: toolId(tool),
      name: tool.definition.name,
      summary: tool.definition.description ?? '',
      tool,
    })),
    resources: [
      ...resources.map(({ name, uri, description }): Entry => ({
        type: 'resource',
        id: `resource ${uri} ${name}`,
        name,
        summary: uri,
        uri,
        description,
      })),
      ...templates.map(({ name, uriTemplate: uri, description }): Entry => ({
        type: 'template',
        id: `template ${uri} ${name}`,
        name,
        summary: uri,
        uri,
        description,
      })),
    ],
    prompts: prompts.map((prompt) => {
      const { name, description } = prompt;
      return {
        type: 'prompt',
        id: `prompt ${name}`,
        name,
        summary: typeof description === 'string' ? description : '',
        prompt,
        description,
      };
    }),
  };
}
