import type { ServerPolicy } from '#shared/config';
import type { JsonObject } from '#shared/json';
import type { Payload } from '#core/base/payload';
import { errorAnswer, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';

/** An agent as someone to whom a server's request can be relayed. */
export interface AskableAgent {
  capabilities: JsonObject;
  /** `key` is a stateless server's own name for the question. */
  ask: (method: string, params: Payload, signal: AbortSignal, key?: string) => Promise<Answer>;
}

/** The agent, asked under a stateless server's own name for the question. */
export const keyed = (agent: AskableAgent, key: string): AskableAgent => ({
  ...agent,
  ask: (method, params, signal) => agent.ask(method, params, signal, key),
});

/** A request from a server: sampling or elicitation. */
export interface Question {
  server: string;
  policy: ServerPolicy;
  method: string;
  params: Payload;
  /** The agent whose call caused it, when that is certain. */
  agent: AskableAgent | null;
  /** Aborts when the server withdraws it. */
  signal: AbortSignal;
}

/** Decides who answers a server's requests. */
export interface Answerer {
  /** What a connection announces, or what one request announces on behalf of `agent`. */
  capabilities: (policy: ServerPolicy, agent: AskableAgent | null) => JsonObject;
  /** Never rejects: a refusal is an error answer. */
  answer: (question: Question) => Promise<Answer>;
}

export const METHOD_NOT_FOUND: Answer = errorAnswer(CODE.methodNotFound, 'Method not found');
