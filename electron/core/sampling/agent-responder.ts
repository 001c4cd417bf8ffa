import { isObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import { EMPTY_PAYLOAD } from '#core/base/payload';
import type { Question } from '#core/questions/question';
import { matchHints, requireAllowed } from './choose-model';
import { estimateTokens } from './estimate';
import { SamplingRefusal } from './refusal';
import type { SamplingRequest } from './request';
import type { Responder } from './responder';

/** Relays a request to the calling agent, changing only what a limit demands. */
export function agentResponder(question: Question, request: SamplingRequest, noModel: Message): Responder {
  const { agent, method, params } = question;
  const policy = question.policy.sampling;
  const able = agent?.capabilities.sampling;
  const values = { reason: noModel };
  if (!agent || !isObject(able))
    throw new SamplingRefusal('no-model', say('sampling:refused.nobody', values));
  if (request.tools?.length && !able.tools)
    throw new SamplingRefusal('no-model', say('sampling:refused.agentLacksTools', values));

  if (policy.model) requireAllowed(policy, policy.model);
  const chosen = policy.model ?? matchHints(request, policy.allowed_models);
  const hints = (chosen ? [chosen] : policy.allowed_models).map((name) => ({ name }));
  const preferences = hints.length > 0 && {
    modelPreferences: (params.member('modelPreferences') ?? EMPTY_PAYLOAD).with({ hints }),
  };
  return {
    via: 'agent',
    model: null,
    async complete({ maxTokens, inputTokens }, signal) {
      const answer = await agent.ask(method, params.with({ maxTokens, ...preferences }), signal);
      // The protocol has no place for an agent to say what it spent.
      return {
        answer,
        tokens: answer.result ? inputTokens + estimateTokens(answer.result.value.content) : 0,
      };
    },
  };
}
