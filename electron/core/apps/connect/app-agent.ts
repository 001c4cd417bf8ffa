import { serverPrefix } from '#core/catalog/names';
import { agentSchema, type Agent } from '#shared/agents';
import type { AppId } from '#shared/import';
import { say, type Message } from '#shared/message';
import type { ConnectParts } from './parts';
import { ConnectionRecords, type EntryRoute } from './records';

/** Leaves room for `mcp__talaria__`, the longest prefix that one of these apps puts before a tool's name. */
const NAME_LENGTH = 50;

/** An app's agent as it is, or as Connect would add it. */
export interface AppAgent {
  agent: Agent;
  /** What the preview says if the agent was revoked, and would be let in again. */
  readmission?: Message;
}

export function agentOf(name: AppId, { agents, services }: ConnectParts): AppAgent {
  const present = agents.byName(name);
  if (present) return { agent: present };
  const fresh = agentSchema.parse({ name, max_name_length: NAME_LENGTH });
  const record = new ConnectionRecords(services.home).of(name);
  if (!record) return { agent: fresh };
  if (record.revoked)
    return { agent: record.revoked, readmission: say('connect:notes.sameRights', { name }) };
  // It may have had few rights, so it gets no more than its entries need.
  const servers = record.moved.map(([, server]) => server);
  return {
    agent: { ...fresh, toolsets: servers, direct: servers },
    readmission: say('connect:notes.fewestRights', { name }),
  };
}

export function mayUse(agent: Agent, server: string, { config, toolsets }: ConnectParts): boolean {
  return toolsets.grantedTo(agent, [...config.current.entries.keys()]).has(server);
}

/** Rules name tools by their server, so those for a server must bind the copy that takes its place. */
function withRulesFor(rules: string[], copies: [first: string, copy: string][]): string[] {
  const infixOf = (server: string): string => serverPrefix(server).replace(/^mcp/, '');
  const copied = copies.flatMap(([first, copy]) =>
    rules.map((rule) => rule.replace(infixOf(first), infixOf(copy))),
  );
  return [...new Set([...rules, ...copied])];
}

/** Gives the app its agent. Returns the token if the agent is new. */
export async function admit(
  agent: Agent,
  routes: EntryRoute[],
  twins: EntryRoute[],
  parts: ConnectParts,
): Promise<string | undefined> {
  const { agents } = parts;
  const { name, allow, deny } = agent;
  const token = agents.byName(name) ? undefined : await agents.add(agent);
  const serverOf = new Map(routes);
  const copies = twins.map(([entry, twin]): [string, string] => [twin, serverOf.get(entry) ?? twin]);
  const fresh = copies.filter(([, copy]) => !agent.direct.includes(copy));
  await agents.update(name, { allow: allow && withRulesFor(allow, fresh), deny: withRulesFor(deny, fresh) });
  // A twin that is outside the agent's toolsets needs no hiding, and must not be granted.
  const hidden = twins.map(([, twin]) => twin).filter((twin) => mayUse(agent, twin, parts));
  await agents.setDirect(name, [...new Set([...serverOf.values(), ...hidden])]);
  return token;
}
