import { isDeepStrictEqual } from 'node:util';
import type { CatalogTool, Offering, ToolDefinition, UtilityName } from '#shared/catalog';
import type { ToolPolicy } from '#shared/config';
import { isVisibleTo, viewOfTool } from '#core/protocol/apps';
import { toolFilter } from './filters';
import { BUILT_IN_NAMES, exposedName } from './names';
import { scanTool } from './scan/scan';
import { estimateTokens } from './tokens';
import { isUtilityAllowed, utilityTools } from './utility';

export interface CatalogSource {
  name: string;
  policy: ToolPolicy;
  /** `null` until the server has listed what it offers. */
  offering: Offering | null;
  /** Switched off in the config: no tools are expected of it, so no names are kept free for it. */
  disabled?: boolean;
  /** The original names of the tools that wait for approval. */
  held?: ReadonlySet<string>;
}

const lastMade = new WeakMap<Offering, { from: unknown; tools: CatalogTool[] }>();

/**
 * One server's tools, named as if there were no others. A change to any server makes a new catalog,
 * so catalogs share these for as long as all that they were made from is the same.
 */
export function toolsOfSource(source: CatalogSource, isToolsetOn: boolean): CatalogTool[] {
  const { offering } = source;
  if (!offering) return [];
  const from = [source, isToolsetOn];
  const last = lastMade.get(offering);
  if (last && isDeepStrictEqual(last.from, from)) return last.tools;
  const tools = makeTools(source, offering, isToolsetOn);
  lastMade.set(offering, { from, tools });
  return tools;
}

function makeTools(source: CatalogSource, offering: Offering, isToolsetOn: boolean): CatalogTool[] {
  const { name: server, policy } = source;
  const passes = toolFilter(policy);

  const whyWithheld = (name: string, isAllowed: boolean, isHeld: boolean): CatalogTool['withheld'] => {
    if (!isAllowed) return 'filtered';
    if (BUILT_IN_NAMES.includes(name)) return 'reserved-name';
    if (!isToolsetOn) return 'toolset-off';
    return isHeld ? 'held' : null;
  };
  const entry = (
    definition: ToolDefinition,
    utility: UtilityName | null,
    isAllowed: boolean,
  ): CatalogTool => {
    const name = exposedName(server, definition.name);
    return {
      name,
      server,
      definition,
      utility,
      withheld:
        whyWithheld(name, isAllowed, !utility && source.held?.has(definition.name) === true) ??
        (isVisibleTo('model', definition) ? null : 'app-only'),
      hasApp: viewOfTool(definition) !== undefined,
      // An agent that waits for its list needs neither.
      get tokens() {
        return estimateTokens(definition);
      },
      get findings() {
        return scanTool(definition);
      },
    };
  };
  return [
    ...offering.tools.map((definition) => entry(definition, null, passes(definition.name))),
    ...utilityTools(offering.capabilities).map((definition) =>
      entry(definition, definition.name, isUtilityAllowed(policy, definition)),
    ),
  ];
}
