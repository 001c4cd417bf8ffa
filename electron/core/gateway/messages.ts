import { messageOf } from '#shared/errors';
import { isList, isObject, type JsonObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import type { Answer } from '#core/connections/connection';
import { answerText } from '#core/connections/rpc/messages';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import { itemSpans } from '#core/base/spans';

export const CODE = {
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internalError: -32603,
  refused: -32000,
  resourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
} as const;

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

/** The text of an id or a progress token. Only a number that `JSON.parse` may have rounded needs a scan. */
export function identifierIn(holder: Payload, key: string): string | undefined {
  const value = holder.value[key];
  if (typeof value === 'string' || Number.isSafeInteger(value)) return JSON.stringify(value);
  return typeof value === 'number' ? holder.source(key) : undefined;
}

const invalid = (message: Message, id?: string): AgentMessage => ({
  kind: 'invalid',
  reply: refusalText(CODE.invalidRequest, message, id),
});

function classify(message: Payload): AgentMessage {
  const { jsonrpc, method, params = null } = message.value;
  const id = identifierIn(message, 'id');
  if (jsonrpc !== '2.0') return invalid(say('gateway:notJsonRpc'), id);
  if (typeof method !== 'string') {
    const [result, error] = [message.member('result'), message.member('error')];
    const answer = error ? { error } : result && { result };
    return answer ? { kind: 'answer', id: id ?? 'null', answer } : invalid(say('gateway:notJsonRpc'), id);
  }
  if (params !== null && !isObject(params)) return invalid(say('gateway:badParams'), id);
  const values = message.member('params') ?? EMPTY_PAYLOAD;
  if (id) return { kind: 'request', id, method, params: values };
  return 'id' in message.value
    ? invalid(say('gateway:badId'))
    : { kind: 'notification', method, params: values };
}

const readOne = (text: string): AgentMessage =>
  text.startsWith('{') ? classify(Payload.parse(text)) : invalid(say('gateway:notJsonRpc'));

const MOST_IN_BATCH = 1000;

/** One message, or the several of a batch (protocol 2025-03-26). This is the only check of the envelope. */
export function readMessages(source: string): AgentMessage | AgentMessage[] {
  const text = source.trim();
  try {
    if (text.startsWith('{')) return readOne(text);
    const batch: unknown = JSON.parse(text);
    if (!isList(batch) || batch.length === 0) return invalid(say('gateway:notJsonRpc'));
    if (batch.length > MOST_IN_BATCH) return invalid(say('gateway:batchTooLong', { limit: MOST_IN_BATCH }));
    return itemSpans(text).map(({ start, end }) => readOne(text.slice(start, end)));
  } catch (error) {
    const message = say('gateway:notJson', { reason: messageOf(error) });
    return { kind: 'invalid', reply: refusalText(CODE.parseError, message) };
  }
}
