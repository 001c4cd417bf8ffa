import { z } from 'zod';

export const agentSchema = z.object({
  name: z.string().trim().min(1).max(64),
  /** By `mcp-<server>` or `<server>`. `null` is all of them. */
  toolsets: z.array(z.string()).nullable().default(null),
  mode: z.enum(['all', 'search']).default('all'),
  /** Leaves room for the prefix that the agent's app adds to each tool's name. */
  max_name_length: z.int().min(24).max(64).default(64),
});

/** An app that may use the gateway. */
export type Agent = z.infer<typeof agentSchema>;
