import type { Message } from '#shared/message';
import type { Answer } from '#core/protocol/codec';
import type { Permit } from './limits';

export interface Completion {
  answer: Answer;
  /** What it cost, usable or not. */
  tokens: number;
  /** The answer's error, where the words are Talaria's own. */
  problem?: Message;
}

/** Whoever will answer one sampling request. Making one refuses what it could never answer. */
export interface Responder {
  via: 'model' | 'agent';
  /** `null` where the choice is the agent's. */
  model: string | null;
  complete: (permit: Permit, signal: AbortSignal) => Promise<Completion>;
}
