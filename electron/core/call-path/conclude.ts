import type { CallOutcome } from '#shared/activity';
import { isList, isObject } from '#shared/json';
import type { Message } from '#shared/message';
import { Payload } from '#core/base/payload';
import { scrubPayload, type Scrubber } from '#core/secrets/scrubber';
import { toolError, type Unanswered } from '#core/calls/call';
import type { Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';

const RECORDED_ERROR_LENGTH = 2000;

/** What a call came to: the caller's answer, and the error text for the record. Both are scrubbed. */
export interface Verdict {
  answer: Answer;
  outcome: CallOutcome;
  error: string | null;
}

export interface Conclusion extends Verdict {
  ms: number;
  waitedMs: number;
}

/** A copy: in V8 a slice keeps the whole text alive, and an error may be megabytes long. */
const startOf = (text: string): string => structuredClone(text.slice(0, RECORDED_ERROR_LENGTH));

function textOf(content: unknown): string {
  const blocks = isList(content) ? content.filter(isObject) : [];
  return blocks.flatMap(({ text }) => (typeof text === 'string' ? [text] : [])).join('\n');
}

/** Some servers put the whole reason in `data`, beside an empty or a stock message. */
export function reasonOf(error: Payload): string {
  const { message, data } = error.value;
  const more = typeof data === 'string' || data === null ? data : error.source('data');
  return [message, more].filter((part) => typeof part === 'string' && part.trim() !== '').join(': ');
}

export function concludeAnswered(scrubber: Scrubber, answer: Answer): Verdict {
  if (answer.error) {
    const error = scrubPayload(scrubber, answer.error);
    return {
      answer: { error },
      outcome: 'error',
      error: startOf(reasonOf(error)),
    };
  }
  if (answer.result.value.isError !== true) return { answer, outcome: 'ok', error: null };
  const result = scrubPayload(scrubber, answer.result);
  return {
    answer: { result },
    outcome: 'error',
    error: startOf(textOf(result.value.content).trim() || (result.source('structuredContent') ?? '')),
  };
}

/** A tool's failure is a result, so that the model reads it. Any other method has only JSON-RPC errors. */
export function concludeUnanswered(
  scrubber: Scrubber,
  { outcome, message }: Unanswered,
  isTool: boolean,
): Verdict {
  const error = scrubber.scrub(message);
  const answer = isTool
    ? { result: Payload.of(toolError(error)) }
    : { error: Payload.of({ code: CODE.internalError, message: error }) };
  return { answer, outcome, error };
}

/** A failed call with what Talaria knows of its cause, after all that the server said. */
export function withNote({ answer, outcome, error }: Verdict, { message: text }: Message): Verdict {
  const noted = { outcome, error: `${error ?? ''}\n${text}`.trimStart() };
  if (answer.error) {
    const message = `${String(answer.error.value.message)}\n${text}`;
    return { ...noted, answer: { error: answer.error.with({ message }) } };
  }
  const { content } = answer.result.value;
  const blocks = [...(isList(content) ? content : []), { type: 'text', text }];
  return { ...noted, answer: { result: answer.result.with({ content: blocks }) } };
}
