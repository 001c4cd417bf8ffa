// JSON-RPC as text, for both sides of the host and for the bridge. What is read keeps its source.
import { Buffer } from 'node:buffer';
import { isList, isObject } from '#shared/json';
import { LIMITS } from '#shared/limits';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import { itemSpans } from '#core/base/spans';

/** A JSON-RPC response without its envelope. */
export type Answer = { result: Payload; error?: never } | { error: Payload; result?: never };

/** Ids are source text, so that they go back as they came. */
export type RpcMessage = {
  whole: Payload;
  /** How it departs from the specification. Servers are forgiven these, and agents are told. */
  flaw: 'notJsonRpc' | 'badParams' | 'badId' | null;
} & (
  | { kind: 'request'; id: string; method: string }
  | { kind: 'notification'; id?: never; method: string }
  | { kind: 'answer'; id: string | undefined; method?: never }
);

/** The text of an id or a progress token. Only a number that `JSON.parse` may have rounded needs a scan. */
export function identifierIn(holder: Payload, key: string): string | undefined {
  const value = holder.value[key];
  if (typeof value === 'string' || Number.isSafeInteger(value)) return JSON.stringify(value);
  return typeof value === 'number' ? holder.source(key) : undefined;
}

function classify(whole: Payload): RpcMessage {
  const { jsonrpc, method, params = null, result, error } = whole.value;
  const id = identifierIn(whole, 'id');
  const isOther = jsonrpc !== '2.0';
  if (typeof method !== 'string')
    return {
      kind: 'answer',
      id,
      whole,
      flaw: isOther || !(isObject(result) || isObject(error)) ? 'notJsonRpc' : null,
    };
  const flaw = isOther ? 'notJsonRpc' : params !== null && !isObject(params) ? 'badParams' : null;
  if (id !== undefined) return { kind: 'request', id, method, whole, flaw };
  return { kind: 'notification', method, whole, flaw: flaw ?? ('id' in whole.value ? 'badId' : null) };
}

const decodeOne = (text: string): RpcMessage | string =>
  text.startsWith('{') ? classify(Payload.parse(text)) : text;

/**
 * One message, or the several of a batch (protocol 2025-03-26). JSON that is no object comes back as its text.
 * Throws a `SyntaxError` for what is not JSON, and a `RangeError` for a batch of more than `mostInBatch`.
 */
export function decode(
  source: string,
  mostInBatch = Infinity,
): RpcMessage | string | (RpcMessage | string)[] {
  const text = source.trim();
  if (text.startsWith('{')) return decodeOne(text);
  const batch: unknown = JSON.parse(text);
  if (!isList(batch)) return text;
  if (batch.length > mostInBatch) throw new RangeError('The batch is too long');
  return itemSpans(text).map(({ start, end }) => decodeOne(text.slice(start, end)));
}

export const paramsOf = ({ whole }: RpcMessage): Payload => whole.member('params') ?? EMPTY_PAYLOAD;

export function answerOf({ whole }: RpcMessage): Answer | null {
  const error = whole.member('error');
  const result = error ? undefined : whole.member('result');
  return error ? { error } : result ? { result } : null;
}

const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?`;
const STRING = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[\dA-Fa-f]{4})*"`;
/** What follows it shows that the cut did not fall within it. */
const ID = String.raw`"id"\s*:\s*(${NUMBER}|${STRING})(?=\s*[,}])`;
const ID_AT_START = new RegExp(String.raw`^\s*\{[^{[]*?${ID}`);
const ID_AT_END = new RegExp(String.raw`${ID}[^}\]]*\}\s*$`);

/** The id of a request of which only the two ends were kept. Clients put it before or after `params`. */
export const idAtEitherEnd = ({ head, tail }: { head: string; tail: string }): string =>
  (ID_AT_START.exec(head.slice(0, 512)) ?? ID_AT_END.exec(tail))?.[1] ?? 'null';

export const errorAnswer = (code: number, message: string): Answer => ({
  error: Payload.of({ code, message }),
});

/** `id` and `params` are JSON text. */
export const requestText = (id: number | string, method: string, params: string): string =>
  `{"jsonrpc":"2.0","id":${id},"method":${JSON.stringify(method)},"params":${params}}`;

export const notificationText = (method: string, params = '{}'): string =>
  `{"jsonrpc":"2.0","method":${JSON.stringify(method)}${params === '{}' ? '' : `,"params":${params}`}}`;

export const answerText = (id: string, { result, error }: Answer): string =>
  `{"jsonrpc":"2.0","id":${id},${result ? `"result":${result.text}` : `"error":${error.text}`}}`;

/** A UTF-16 unit takes three bytes at most, so short texts need no counting. */
export const isTooLarge = (text: string): boolean =>
  text.length * 3 > LIMITS.messageBytes && Buffer.byteLength(text) > LIMITS.messageBytes;
