import type { JsonObject } from './json';

/** Each is a way in which a model API refuses a tool's input schema, as its users have reported it. */
export type SchemaRule =
  | 'topLevelChoice'
  | 'topLevelEnum'
  | 'noProperties'
  | 'propertyName'
  | 'noItems'
  | 'undeclaredRequired'
  | 'unknownType'
  | 'oldDraft'
  | 'brokenReference';

export interface SchemaProblem {
  tool: string;
  rule: SchemaRule;
  /** A dotted path into the definition, such as `inputSchema.properties.tags`. */
  where: string;
}

/** What a server says of itself. */
export interface ServerDescription {
  capabilities: JsonObject;
  instructions: string | null;
  /** The first of them. */
  problems: SchemaProblem[];
  problemCount: number;
}
