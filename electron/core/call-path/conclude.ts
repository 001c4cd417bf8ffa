import type { CallOutcome } from '#shared/activity';
import { isList, isObject } from '#shared/json';
import type { Answer } from '#core/connections/connection';
import { Payload } from '#core/base/payload';
import { scrubPayload, type Scrubber } from '#core/secrets/scrubber';
import { toolError, type Unanswered } from '#core/calls/call';

const INTERNAL_ERROR = -32603;
const RECORDED_ERROR_LENGTH = 2000;

/** What a call came to: the caller's answer, and the error text for the record. Both are scrubbed. */
export interface Conclusion {
  answer: Answer;
  outcome: CallOutcome;
  error: string | null;
}

function textOf(content: unknown): string {
  const blocks = isList(content) ? content.filter(isObject) : [];
  return blocks.flatMap(({ text }) => (typeof text === 'string' ? [text] : [])).join('\n');
}

export function concludeAnswered(scrubber: Scrubber, answer: Answer): Conclusion {
  if (answer.error) {
    const error = scrubPayload(scrubber, answer.error);
    return {
      answer: { error },
      outcome: 'error',
      error: String(error.value.message).slice(0, RECORDED_ERROR_LENGTH),
    };
  }
  if (answer.result.value.isError !== true) return { answer, outcome: 'ok', error: null };
  const result = scrubPayload(scrubber, answer.result);
  return {
    answer: { result },
    outcome: 'error',
    error: textOf(result.value.content).slice(0, RECORDED_ERROR_LENGTH),
  };
}

/** A tool's failure is a result, so that the model reads it. Any other method has only JSON-RPC errors. */
export function concludeUnanswered(
  scrubber: Scrubber,
  { outcome, message }: Unanswered,
  isTool: boolean,
): Conclusion {
  const error = scrubber.scrub(message);
  const answer = isTool
    ? { result: Payload.of(toolError(error)) }
    : { error: Payload.of({ code: INTERNAL_ERROR, message: error }) };
  return { answer, outcome, error };
}
