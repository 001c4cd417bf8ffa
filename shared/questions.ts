import type { JsonObject } from './json';
import type { Message } from './message';

/** A server's question that waits for the user. Its words are fetched apart, since they may hold a secret. */
export interface WaitingQuestion {
  id: number;
  server: string;
  expiresAt: number;
}

export type Elicitation =
  | { mode: 'form'; message: string; schema: JsonObject; longIntegers: unknown }
  | { mode: 'url'; message: string; url: string };

/** Why one field of an answer does not fit the server's schema. */
export interface FieldProblem extends Message {
  field: string;
}
