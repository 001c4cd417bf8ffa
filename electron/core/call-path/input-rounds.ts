import { isObject } from '#shared/json';
import { say } from '#shared/message';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import type { Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';

const MOST_ROUNDS = 25;

/**
 * A stateless server cannot send requests. It answers `input_required`, and expects the same request
 * again with what it asked for.
 */
export async function completeInputRounds(
  params: Payload,
  send: (params: Payload) => Promise<Answer>,
  ask: (key: string, method: string, params: Payload) => Promise<Answer>,
): Promise<Answer> {
  let answer = await send(params);
  for (let round = 1; answer.result?.value.resultType === 'input_required'; round++) {
    if (round > MOST_ROUNDS) {
      return {
        error: Payload.of({
          code: CODE.internalError,
          message: say('calls:tooManyRounds', { limit: MOST_ROUNDS }).message,
        }),
      };
    }
    const requests = answer.result.member('inputRequests');
    const asked = Object.entries(requests?.value ?? {}).map(async ([key, request]) => {
      const method = isObject(request) ? String(request.method) : '';
      return [key, await ask(key, method, requests?.member(key)?.member('params') ?? EMPTY_PAYLOAD)] as const;
    });
    const responses = await Promise.all(asked);
    // The protocol has no way to send the server an error, so a refusal ends the call.
    const refused = responses.find(([, response]) => response.error);
    if (refused) return refused[1];
    const inputResponses =
      requests && EMPTY_PAYLOAD.with(Object.fromEntries(responses.map(([key, { result }]) => [key, result])));
    answer = await send(params.with({ inputResponses, requestState: answer.result.value.requestState }));
  }
  return answer;
}
