import { Buffer } from 'node:buffer';
import { isObject } from '#shared/json';
import { LIMITS } from '#shared/limits';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import { itemSpans } from '#core/base/spans';
import type { Answer } from '../connection';

export const METHOD_NOT_FOUND = -32601;
export const INTERNAL_ERROR = -32603;

export type Incoming =
  /** `answer` is `null` when the message holds neither a result nor an error that MCP allows. */
  | { kind: 'answer'; id: number | null; answer: Answer | null }
  /** `id` is source text, so that it goes back as it came. */
  | { kind: 'request'; id: string; method: string; params: Payload }
  | { kind: 'notification'; method: string; params: Payload }
  | { kind: 'junk'; text: string };

export const errorAnswer = (code: number, message: string): Answer => ({
  error: Payload.of({ code, message }),
});

/** Talaria's ids and progress tokens are numbers, which some servers echo as strings. */
export function ownId(value: unknown): number | null {
  return typeof value === 'number' || typeof value === 'string' ? Number(value) : null;
}

function answerIn(message: Payload): Answer | null {
  const error = message.member('error');
  if (error) return { error };
  if (typeof message.value.error === 'string') return errorAnswer(INTERNAL_ERROR, message.value.error);
  const result = message.member('result');
  return result ? { result } : null;
}

const MEMBERS = new Set(['id', 'method', 'params', 'result', 'error']);

function classify(message: Payload): Incoming {
  const { id, method, jsonrpc, result, error } = message.value;
  // A line of a JSON log may have an `id`, a `method` or an `error` too, but has other members besides.
  if (jsonrpc === undefined && Object.keys(message.value).some((key) => !MEMBERS.has(key)))
    return { kind: 'junk', text: message.text };
  if (typeof method === 'string') {
    const params = message.member('params') ?? EMPTY_PAYLOAD;
    const idText = id === undefined || id === null ? undefined : message.source('id');
    return idText
      ? { kind: 'request', id: idText, method, params }
      : { kind: 'notification', method, params };
  }
  const isAnswer = jsonrpc === '2.0' || (id !== undefined && isObject(result ?? error));
  return isAnswer
    ? { kind: 'answer', id: ownId(id), answer: answerIn(message) }
    : { kind: 'junk', text: message.text };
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
    if (text.startsWith('{')) return [classify(Payload.parse(text))];
    JSON.parse(text);
    return itemSpans(text).map(({ start, end }) => {
      const item = text.slice(start, end);
      return item.startsWith('{') ? classify(Payload.parse(item)) : { kind: 'junk', text: item };
    });
  } catch {
    return [{ kind: 'junk', text }];
  }
}

export const requestText = (id: number, method: string, params: string): string =>
  `{"jsonrpc":"2.0","id":${id},"method":${JSON.stringify(method)},"params":${params}}`;

export const notificationText = (method: string, params: string): string =>
  `{"jsonrpc":"2.0","method":${JSON.stringify(method)}${params === '{}' ? '' : `,"params":${params}`}}`;

export const answerText = (id: string, { result, error }: Answer): string =>
  `{"jsonrpc":"2.0","id":${id},${result ? `"result":${result.text}` : `"error":${error.text}`}}`;

/** A UTF-16 unit takes three bytes at most, so short texts need no counting. */
export const isTooLarge = (text: string): boolean =>
  text.length * 3 > LIMITS.messageBytes && Buffer.byteLength(text) > LIMITS.messageBytes;
