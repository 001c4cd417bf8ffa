import { z } from 'zod';

export const AGENT_MODES = ['all', 'search'] as const;
export const NAME_LENGTHS = { least: 24, most: 64 } as const;

/** What an agent may use, and how it is shown to it. */
export const rightsSchema = z.object({
  /** By `mcp-<server>` or `<server>`. `null` is all of them. */
  toolsets: z.array(z.string()).nullable(),
  mode: z.enum(AGENT_MODES),
  /** Leaves room for the prefix that the agent's app adds to each tool's name. */
  max_name_length: z.int().min(NAME_LENGTHS.least).max(NAME_LENGTHS.most),
  /** Globs on the prefixed names of tools. `null` allows all, and `deny` wins. */
  allow: z.array(z.string()).nullable(),
  deny: z.array(z.string()),
  /** Only tools that their server marks `readOnlyHint`. */
  read_only: z.boolean(),
  /** The folders that it may work in. With none, it can name no project over HTTP, and its bridge works anywhere. */
  projects: z.array(z.string()),
});

export type Rights = z.infer<typeof rightsSchema>;

export const agentSchema = z.object({
  name: z.string(),
  toolsets: rightsSchema.shape.toolsets.default(null),
  mode: rightsSchema.shape.mode.default('all'),
  max_name_length: rightsSchema.shape.max_name_length.default(NAME_LENGTHS.most),
  allow: rightsSchema.shape.allow.default(null),
  deny: rightsSchema.shape.deny.default([]),
  read_only: rightsSchema.shape.read_only.default(false),
  projects: rightsSchema.shape.projects.default([]),
  /** The servers that its app has entries of their own for. Listing them on `/mcp` too would double their tools. */
  direct: z.array(z.string()).default([]),
});

/** An app that may use the gateway. */
export type Agent = z.infer<typeof agentSchema>;

export interface AgentView extends Agent {
  /** The servers of the config that its toolsets name. */
  servers: string[];
  /** Its toolsets that name no server. */
  unknownToolsets: string[];
  /** The tools that `/mcp` offers it, and an estimate of what listing them all costs in a model's context. */
  tools: number;
  tokens: number;
  /** What its list costs in `search` mode instead. */
  searchTokens: number;
  /** Differs after a change to any agent, also one that shows nowhere else, such as a new token. */
  revision: number;
  lastCallAt: number | null;
}

/** One running agent at one endpoint of the gateway. */
export interface SessionView {
  id: number;
  agent: string;
  /** What the program calls itself, once it has said so. */
  client: string | null;
  project: string | null;
  folder: string | null;
  /** Set when it is attached to one server alone, as a moved entry is. */
  server: string | null;
  /** The process that started its bridge. An app with moved servers has several sessions that share it. */
  appPid: number | null;
  since: number;
}

/** The only time that a token is shown. */
export interface AgentAccess {
  name: string;
  url: string;
  /** For an agent on another machine, if any is let in. */
  remote_urls?: string[];
  token: string;
}

/** How another app starts a program. */
export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
}
