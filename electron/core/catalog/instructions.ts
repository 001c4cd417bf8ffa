import type { Offering, ToolDefinition } from '#shared/catalog';
import { byIdentity } from '#core/base/memo';
import { serverPrefix } from './names';

/** Instructions reach a model as descriptions do, so they are pinned, scanned and approved as a tool of this name. */
export const INSTRUCTIONS = '(instructions)';

export const instructionsAsTool = byIdentity(({ instructions }: Offering): ToolDefinition[] =>
  instructions ? [{ name: INSTRUCTIONS, description: instructions, inputSchema: { type: 'object' } }] : [],
);

/** Everything of a server's that is pinned. */
export const pinnable = byIdentity((offering: Offering): ToolDefinition[] => [
  ...offering.tools,
  ...instructionsAsTool(offering),
]);

/** A server's instructions among others', where the names that they use have a prefix. */
export const introduced = (server: string, instructions: string): string =>
  `# ${server}\n\nThis server's tools are named ${serverPrefix(server)}<tool>, with _ in place of other signs.\n\n${instructions}`;
