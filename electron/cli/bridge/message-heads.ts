import { Payload } from '#core/base/payload';
import { isObject, type JsonObject } from '#shared/json';
import { answerText, decode, errorAnswer, notificationText, type RpcMessage } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';

/** What the bridge reads of a message. What it passes on is always the bytes themselves. */
export interface MessageHead {
  /** As JSON text, so that a 19-digit id goes back as it came. */
  id: string | undefined;
  method: string | undefined;
  params: JsonObject;
  /** Set on an answer that is not an error. */
  result: JsonObject | undefined;
  text: string;
}

function headOf({ id, method, whole: { value, text } }: RpcMessage): MessageHead {
  const { params, result } = value;
  return {
    id,
    method,
    params: isObject(params) ? params : {},
    result: isObject(result) ? result : undefined,
    text,
  };
}

export function idText(id: unknown): string | undefined {
  return typeof id === 'string' || typeof id === 'number' ? JSON.stringify(id) : undefined;
}

/** The one message of a line, the several of a batch, or none if it is not JSON. */
export function headsIn(bytes: Buffer): MessageHead[] {
  try {
    return [decode(bytes.toString())]
      .flat()
      .flatMap((message) => (typeof message === 'string' ? [] : headOf(message)));
  } catch {
    return [];
  }
}

export const resultLine = (id: string, result: JsonObject): string =>
  `${answerText(id, { result: Payload.of(result) })}\n`;

export const errorLine = (id: string, message: string, code: number = CODE.internalError): string =>
  `${answerText(id, errorAnswer(code, message))}\n`;

/** `params` is JSON text. */
export const notificationLine = (method: string, params?: string): string =>
  `${notificationText(`notifications/${method}`, params)}\n`;
