import type { JsonObject } from './json';
import type { Message } from './message';

// A server's definitions pass through whole, so each type names only the fields that Talaria reads.

export interface ToolDefinition extends JsonObject {
  name: string;
  title?: string;
  description?: string;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
  annotations?: JsonObject;
  /** Talaria's own: the digits of each integer that parsing has rounded. Agents get the integers in its place. */
  longIntegers?: unknown;
}

export interface ResourceDefinition extends JsonObject {
  uri: string;
  name: string;
}

export interface TemplateDefinition extends JsonObject {
  uriTemplate: string;
  name: string;
}

export interface PromptDefinition extends JsonObject {
  name: string;
}

/** Everything that one server listed. */
export interface Offering {
  capabilities: JsonObject;
  /** What the server calls itself. */
  serverInfo?: JsonObject;
  instructions?: string;
  tools: ToolDefinition[];
  resources: ResourceDefinition[];
  templates: TemplateDefinition[];
  prompts: PromptDefinition[];
}

/** A passage of a tool's description that reads like an order to the model. */
export interface Finding {
  rule: Message;
  /** A dotted path into the definition, such as `inputSchema.properties.path.description`. */
  where: string;
  /** The passage, with invisible characters spelled out. */
  match: string;
}

export type UtilityName = 'list_resources' | 'read_resource' | 'list_prompts' | 'get_prompt';

export interface CatalogTool {
  /** The name that agents see. */
  name: string;
  server: string;
  /** As the server gave it, under its original name. */
  definition: ToolDefinition;
  /** Set on the tools that Talaria adds for a server's resources and prompts. */
  utility: UtilityName | null;
  /** Why agents do not get this tool, or `null` when they do. `app-only` is given to those that show Apps. */
  withheld: 'filtered' | 'toolset-off' | 'reserved-name' | 'held' | 'app-only' | null;
  /** It has an App, which an agent may show with its result. */
  hasApp: boolean;
  /** An estimate of what the definition costs in a model's context. */
  tokens: number;
  findings: Finding[];
}

export interface ToolChanges {
  added: ToolDefinition[];
  removed: ToolDefinition[];
  changed: { before: ToolDefinition; after: ToolDefinition }[];
}

/** A new or changed tool that waits for approval. `before` is the version that was approved, if one was. */
export interface HeldTool {
  before: ToolDefinition | null;
  after: ToolDefinition;
  pin: string;
  /** The projects whose instances have listed this version. */
  projects?: string[];
}

export const EXPORT_FORMATS = ['mcp', 'openai', 'anthropic'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];
