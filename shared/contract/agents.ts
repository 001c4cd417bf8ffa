import { z } from 'zod';
import { rightsSchema, type AgentAccess, type AgentView, type Launch } from '../agents';
import { noInput, nothing, typed } from './declare';

const agentName = z.object({ name: z.string() });
const agentRights = agentName.extend(rightsSchema.partial().shape);

export const agentMethods = {
  /** Reads the agents' file again first, so it also shows what another process has just written. */
  'agents.list': { input: noInput, output: typed<AgentView[]>() },
  'agents.add': { input: agentRights, output: typed<AgentAccess>() },
  'agents.update': { input: agentRights, output: nothing },
  /** The old token stops working at once. */
  'agents.newToken': { input: agentName, output: typed<AgentAccess>() },
  'agents.remove': { input: agentName, output: nothing },
  /** What an app that only launches commands runs to reach the gateway as this agent. */
  'agents.bridge': { input: agentName, output: typed<Launch>() },
};
