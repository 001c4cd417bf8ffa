import type { Rights } from '#shared/agents';
import type { CatalogTool, ToolDefinition } from '#shared/catalog';
import { listMatcher } from '#core/catalog/filters';
import { exposedName, fullName, shortenName } from '#core/catalog/names';

type Named = Pick<CatalogTool, 'name' | 'server'> & {
  definition: Pick<ToolDefinition, 'name' | 'annotations'>;
};

export const isReadOnly = ({ annotations }: Named['definition']): boolean =>
  annotations?.readOnlyHint === true;

/** Whether an agent's `allow`, `deny` and `read_only` let it have a tool. */
export function toolRights({ allow, deny, read_only, max_name_length }: Rights): (tool: Named) => boolean {
  if (!allow && deny.length === 0 && !read_only) return () => true;
  const [isAllowed, isDenied] = [allow && listMatcher(allow), listMatcher(deny)];
  return ({ name, server, definition }) => {
    // A name that is cut or moved aside ends in a hash, which must not take the tool out from under a rule.
    const full = fullName(server, definition.name);
    const names = [name, shortenName(name, max_name_length)];
    if ([...names, full].some(isDenied) || (read_only && !isReadOnly(definition))) return false;
    // Where two tools collide, a rule for the contested name allows only the tool that got it.
    const isOwn = name === exposedName(server, definition.name);
    return !isAllowed || [...names, ...(isOwn ? [full] : [])].some(isAllowed);
  };
}
