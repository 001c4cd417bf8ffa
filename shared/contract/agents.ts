import { agentSchema } from '../agents';
import { typed } from './declare';

export const agentMethods = {
  /** The only time that the token is shown. */
  'agents.add': { input: agentSchema, output: typed<{ name: string; url: string; token: string }>() },
};
