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

/** Worked out on demand, since listing tools needs neither. Sharing the getters makes each tool a third the size. */
const FIGURES: PropertyDescriptorMap = {
  tokens: {
    enumerable: true,
    get(this: CatalogTool) {
      return estimateTokens(this.definition);
    },
  },
  findings: {
    enumerable: true,
    get(this: CatalogTool) {
      return scanTool(this.definition);
    },
  },
};

function withFigures(tool: Omit<CatalogTool, 'tokens' | 'findings'>): CatalogTool;
function withFigures(tool: object): object {
  return Object.defineProperties(tool, FIGURES);
}

type ToolInputs = Parameters<typeof makeTools>;
const lastMade = new WeakMap<Offering, { inputs: ToolInputs; tools: CatalogTool[] }>();

/**
 * One server's tools, named as if there were no others. A change to any server makes a new catalog,
 * so catalogs share these for as long as all that they were made from is the same.
 */
export function toolsOfSource(source: CatalogSource, isToolsetOn: boolean): CatalogTool[] {
  const { name, policy, offering, held } = source;
  if (!offering) return [];
  const inputs: ToolInputs = [name, policy, offering, isToolsetOn, held?.size ? held : undefined];
  const last = lastMade.get(offering);
  if (last && inputs.every((input, at) => isDeepStrictEqual(input, last.inputs[at]))) return last.tools;
  const tools = makeTools(...inputs);
  lastMade.set(offering, { inputs, tools });
  return tools;
}

function makeTools(
  server: string,
  policy: ToolPolicy,
  offering: Offering,
  isToolsetOn: boolean,
  held?: ReadonlySet<string>,
): CatalogTool[] {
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
    return withFigures({
      name,
      server,
      definition,
      utility,
      withheld:
        whyWithheld(name, isAllowed, !utility && held?.has(definition.name) === true) ??
        (isVisibleTo('model', definition) ? null : 'app-only'),
      hasApp: viewOfTool(definition) !== undefined,
    });
  };
  return [
    ...offering.tools.map((definition) => entry(definition, null, passes(definition.name))),
    ...utilityTools(offering.capabilities).map((definition) =>
      entry(definition, definition.name, isUtilityAllowed(policy, definition)),
    ),
  ];
}
