import { itemSpans, memberSpans } from '#core/base/spans';
import { isList, isObject, type JsonObject } from '#shared/json';

/** What the bridge reads of a message. What it passes on is always the bytes themselves. */
export interface Envelope {
  /** As JSON text, so that a 19-digit id goes back as it came. */
  id: string | undefined;
  method: string | undefined;
  params: JsonObject;
  /** Set on an answer that is not an error. */
  result: JsonObject | undefined;
  text: string;
}

function envelopeOf(message: unknown, text: string): Envelope[] {
  if (!isObject(message)) return [];
  const { id, method, params, result } = message;
  const span = typeof id === 'number' && !Number.isSafeInteger(id) ? memberSpans(text).get('id') : undefined;
  return [
    {
      id: span ? text.slice(span.start, span.end) : idText(id),
      method: typeof method === 'string' ? method : undefined,
      params: isObject(params) ? params : {},
      result: isObject(result) ? result : undefined,
      text,
    },
  ];
}

export function idText(id: unknown): string | undefined {
  return typeof id === 'string' || typeof id === 'number' ? JSON.stringify(id) : undefined;
}

/** The one message of a line, the several of a batch, or none if it is not JSON. */
export function envelopesIn(bytes: Buffer): Envelope[] {
  const text = bytes.toString().trim();
  try {
    const value: unknown = JSON.parse(text);
    if (!isList(value)) return envelopeOf(value, text);
    return itemSpans(text).flatMap(({ start, end }, index) =>
      envelopeOf(value[index], text.slice(start, end)),
    );
  } catch {
    return [];
  }
}

const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?`;
const STRING = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[\dA-Fa-f]{4})*"`;
/** What follows it shows that the cut did not fall within it. */
const ID = String.raw`"id"\s*:\s*(${NUMBER}|${STRING})(?=\s*[,}])`;
const ID_AT_START = new RegExp(String.raw`^\s*\{[^{[]*?${ID}`);
const ID_AT_END = new RegExp(String.raw`${ID}[^}\]]*\}\s*$`);

/** The id of a message of which only the two ends were kept. */
export function idAtEitherEnd(bytes: Buffer): string {
  const [start, end] = [bytes.subarray(0, 512).toString(), bytes.subarray(-512).toString()];
  return (ID_AT_START.exec(start) ?? ID_AT_END.exec(end))?.[1] ?? 'null';
}

export const resultLine = (id: string, result: JsonObject): string =>
  `{"jsonrpc":"2.0","id":${id},"result":${JSON.stringify(result)}}\n`;

export const errorLine = (id: string, message: string, code = -32603): string =>
  `{"jsonrpc":"2.0","id":${id},"error":${JSON.stringify({ code, message })}}\n`;

/** `params` is JSON text. */
export const notificationLine = (method: string, params = '{}'): string =>
  `{"jsonrpc":"2.0","method":"notifications/${method}","params":${params}}\n`;
