import { messageOf } from '#shared/errors';
import { type JsonObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import { answerOf, answerText, decode, paramsOf, type Answer, type RpcMessage } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';

export const DONE: Answer = { result: EMPTY_PAYLOAD };

export interface AgentRequest {
  kind: 'request';
  /** Source text, so that it goes back as it came. */
  id: string;
  method: string;
  params: Payload;
}

export type AgentMessage =
  | AgentRequest
  | { kind: 'notification'; method: string; params: Payload }
  | { kind: 'answer'; id: string; answer: Answer }
  /** `reply` is the error to send back. */
  | { kind: 'invalid'; reply: string };

export const refusal = (code: number, { message }: Message, data?: JsonObject): Answer => ({
  error: Payload.of({ code, message, data }),
});

export const refusalText = (code: number, message: Message, id = 'null'): string =>
  answerText(id, refusal(code, message));

export const unknownMethod = (method: string): Answer =>
  refusal(CODE.methodNotFound, say('gateway:unknownMethod', { method }));

/** The text of an object with `members` put in front, at no cost that grows with the object. */
export function prepend(members: string, { text }: Payload): string {
  return `{${members}${text.includes('"') ? ',' : ''}${text.slice(text.indexOf('{') + 1)}`;
}

const invalid = (message: Message, id?: string): AgentMessage => ({
  kind: 'invalid',
  reply: refusalText(CODE.invalidRequest, message, id),
});

function accept(message: RpcMessage | string): AgentMessage {
  if (typeof message === 'string') return invalid(say('gateway:notJsonRpc'));
  if (message.flaw) return invalid(say(`gateway:${message.flaw}`), message.id);
  if (message.kind === 'request')
    return { kind: 'request', id: message.id, method: message.method, params: paramsOf(message) };
  if (message.kind === 'notification')
    return { kind: 'notification', method: message.method, params: paramsOf(message) };
  return { kind: 'answer', id: message.id ?? 'null', answer: answerOf(message) ?? DONE };
}

const MOST_IN_BATCH = 1000;

/** One message, or the several of a batch (protocol 2025-03-26). This is the only check of the envelope. */
export function readMessages(source: string): AgentMessage | AgentMessage[] {
  try {
    const decoded = decode(source, MOST_IN_BATCH);
    if (!Array.isArray(decoded)) return accept(decoded);
    return decoded.length > 0 ? decoded.map(accept) : invalid(say('gateway:notJsonRpc'));
  } catch (error) {
    if (error instanceof RangeError) return invalid(say('gateway:batchTooLong', { limit: MOST_IN_BATCH }));
    const message = say('gateway:notJson', { reason: messageOf(error) });
    return { kind: 'invalid', reply: refusalText(CODE.parseError, message) };
  }
}
