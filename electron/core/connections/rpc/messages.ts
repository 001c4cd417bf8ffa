// What a server sends, read leniently: many print other things too, or bend the envelope.
import { isObject } from '#shared/json';
import type { Payload } from '#core/base/payload';
import { answerOf, decode, errorAnswer, paramsOf, type Answer, type RpcMessage } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';

export type Incoming =
  /** `answer` is `null` when the message holds neither a result nor an error that MCP allows. */
  | { kind: 'answer'; id: number | null; answer: Answer | null; text: string }
  /** `id` is source text, so that it goes back as it came. */
  | { kind: 'request'; id: string; method: string; params: Payload; text: string }
  | { kind: 'notification'; method: string; params: Payload; text: string }
  | { kind: 'junk'; text: string };

/** Talaria's ids and progress tokens are numbers, which some servers echo as strings. */
export function ownId(value: unknown): number | null {
  return typeof value === 'number' || typeof value === 'string' ? Number(value) : null;
}

const MEMBERS = new Set(['id', 'method', 'params', 'result', 'error']);

function tolerate(message: RpcMessage | string): Incoming {
  if (typeof message === 'string') return { kind: 'junk', text: message };
  const { value, text } = message.whole;
  const { id, jsonrpc, result, error } = value;
  // A line of a JSON log may have an `id`, a `method` or an `error` too, but has other members besides.
  if (jsonrpc === undefined && Object.keys(value).some((key) => !MEMBERS.has(key)))
    return { kind: 'junk', text };
  if (message.kind === 'request')
    return { kind: 'request', id: message.id, method: message.method, params: paramsOf(message), text };
  if (message.kind === 'notification')
    return { kind: 'notification', method: message.method, params: paramsOf(message), text };
  if (jsonrpc !== '2.0' && (id === undefined || !isObject(result ?? error))) return { kind: 'junk', text };
  const answer = typeof error === 'string' ? errorAnswer(CODE.internalError, error) : answerOf(message);
  return { kind: 'answer', id: ownId(id), answer, text };
}

const LOOKS_LIKE_JSON_RPC = /^\s*(\[\s*)?\{\s*"/;

/** What a server prints without a line break ends up in front of its next answer. */
function answerAtEndOf(line: string): Incoming[] {
  const start = line.search(/\{"(jsonrpc|result|id)":/);
  return start === -1 ? [] : parseMessages(line.slice(start)).filter(({ kind }) => kind === 'answer');
}

/** One message, or the several of a batch (protocol 2025-03-26). */
export function parseMessages(source: string): Incoming[] {
  const text = source.trim();
  if (text === '') return [];
  // Spares a flood of plain text the cost of an exception for each line.
  if (!LOOKS_LIKE_JSON_RPC.test(text)) return [{ kind: 'junk', text }, ...answerAtEndOf(text)];
  try {
    const decoded = decode(text);
    return Array.isArray(decoded) ? decoded.map(tolerate) : [tolerate(decoded)];
  } catch {
    return [{ kind: 'junk', text }];
  }
}
