import type { CatalogTool } from '#shared/catalog';
import type { Catalog } from '#core/catalog/catalog';
import { toolList } from '#core/catalog/listing/long-integers';
import { shortenName } from '#core/catalog/names';
import type { Payload } from '#core/base/payload';

/** The tools of one endpoint, under the names that one agent knows them by. */
export interface ToolShelf {
  list: () => Payload;
  /** Finds withheld and hidden tools too: refusing them is the call path's job. */
  find: (name: string) => CatalogTool | undefined;
}

export function prefixedTools(
  catalog: Catalog,
  sees: (server: string) => boolean,
  maxNameLength: number,
): ToolShelf {
  const visible = catalog.exposed.filter((tool) => sees(tool.server));
  const shortened = new Map(
    visible
      .filter(({ name }) => name.length > maxNameLength)
      .map((tool) => [shortenName(tool.name, maxNameLength), tool]),
  );
  return {
    list: () =>
      toolList(
        visible.map(({ name, definition }) => ({ ...definition, name: shortenName(name, maxNameLength) })),
      ),
    find: (name) => shortened.get(name) ?? catalog.find(name),
  };
}

export function originalTools(catalog: Catalog, server: string): ToolShelf {
  return {
    list: () =>
      toolList(
        catalog
          .toolsOf(server)
          .filter(({ utility, withheld }) => !utility && !withheld)
          .map(({ definition }) => definition),
      ),
    find(name) {
      const tool = catalog.findOriginal(server, name);
      return tool?.utility ? undefined : tool;
    },
  };
}
