import type { CatalogTool } from '#shared/catalog';
import { say, type Message } from '#shared/message';
import { isReadOnly } from '#core/agents/tool-rights';
import type { ServerDefinition } from '#core/servers/definition';
import type { Denial, Passage, Target, Via, Wanted } from './passage';

export interface VisibleTarget {
  server: ServerDefinition;
  tool: CatalogTool | null;
  label: string;
}

/** A call that has waited stays with its tool, though another may have taken that name meanwhile. */
function sameTool(
  { caller }: Passage,
  { server, definition, utility }: CatalogTool,
): CatalogTool | undefined {
  const tools = caller.access().reach.catalog.toolsOf(server);
  return tools.find((now) => now.definition.name === definition.name && now.utility === utility);
}

function findUnlisted({ caller, target, consulted }: Passage, name: string): VisibleTarget | Denial {
  const access = caller.access();
  if (target?.instance.queue.running.has(target.call) && target.instance.supervisor.connection)
    consulted.push(target.server);
  const owner = access.unlistedOwnersOf(name, caller.session).find((server) => !consulted.includes(server));
  if (owner) return { server: owner, tool: null, label: name };
  const servers = access.toolsOfAppsNamed(name).map(({ server }) => server);
  const reason = say(servers.length > 1 ? 'calls:ambiguousTool' : 'calls:unknownTool', {
    tool: name,
    servers: servers.join(', '),
  });
  return { server: access.possibleOwnersOf(name)[0], label: name, reason, told: reason };
}

/** The search mode's tools are called by a model, whatever else its agent can do. */
function whyNotVia(via: Via, { name, definition, withheld }: CatalogTool): Message | null {
  if (via !== 'name' && withheld === 'app-only') return say('calls:appOnly', { tool: name });
  return via === 'read-tool' && !isReadOnly(definition) ? say('calls:notReadOnly', { tool: name }) : null;
}

function findTool(passage: Passage, { name, via }: Wanted & { kind: 'tool' }): VisibleTarget | Denial {
  const access = passage.caller.access();
  const earlier = passage.target?.tool;
  const tool = earlier ? sameTool(passage, earlier) : access.find(name);
  const server = tool && access.reach.find(tool.server);
  if (earlier && !tool) {
    const reason = say('calls:gone', { server: earlier.server, tool: earlier.definition.name });
    return { server: passage.target?.server, label: earlier.definition.name, reason, told: reason };
  }
  if (!tool || !server) return findUnlisted(passage, name);
  const label = tool.definition.name;
  const reason = access.whyNot(tool) ?? whyNotVia(via, tool);
  if (!reason) return { server, tool, label };
  return {
    server,
    label,
    reason,
    told: access.sees(server.name) ? reason : say('calls:unknownTool', { tool: name }),
  };
}

/** A call that has waited never goes to another project, nor to another file's server of the same name. */
function hasLostItsPlace({ caller }: Passage, { server, instance }: Target): boolean {
  const { project } = instance.place;
  const present = caller.access().reach.find(server.name) ?? server;
  return present.id !== server.id || (project !== null && project !== caller.session.project);
}

/** Finds where a request goes, if its caller may reach that at this moment. */
export function visible(passage: Passage): VisibleTarget | Denial {
  const { wanted, caller, target } = passage;
  if (target && hasLostItsPlace(passage, target)) {
    const { server, call } = target;
    const reason = say('calls:gone', { server: server.name, tool: call.label });
    return { server, label: call.label, reason, told: reason };
  }
  if (wanted.kind === 'tool') return findTool(passage, wanted);
  const access = caller.access();
  const server = access.reach.find(wanted.server);
  const label = wanted.method;
  if (server && access.serversWith(wanted.kind).includes(server)) return { server, tool: null, label };
  const told = say('errors:unknownServer', { server: wanted.server });
  return { server, label, reason: say('calls:forbidden', { tool: label }), told };
}
