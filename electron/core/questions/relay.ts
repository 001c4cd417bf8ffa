import { messageOf } from '#shared/errors';
import { say } from '#shared/message';
import type { Answer } from '../connections/connection';
import { Payload } from '../json/payload';
import { METHOD_NOT_FOUND, type Answerer, type AskableAgent, type Question } from './question';

const refusal = (message: string): Answer => ({ error: Payload.of({ code: -32603, message }) });

function relay(agent: AskableAgent, { method, params, signal }: Question): Promise<Answer> {
  return agent.ask(method, params, signal).catch((error: unknown) => refusal(messageOf(error)));
}

/** Hands each request to the agent whose call caused it. */
export const relayToAgent: Answerer = {
  capabilities(policy, agent) {
    const { sampling, elicitation, ...others } = agent?.capabilities ?? {
      sampling: { tools: {} },
      elicitation: { form: {}, url: {} },
    };
    return {
      ...others,
      ...(policy.sampling.enabled && { sampling }),
      ...(policy.elicitation.enabled && { elicitation }),
    };
  },

  async answer(question) {
    const { agent, policy, method } = question;
    switch (method) {
      case 'sampling/createMessage':
        if (policy.sampling.enabled && agent?.capabilities.sampling) return relay(agent, question);
        return refusal(say('calls:nobodyToSample').message);
      case 'elicitation/create':
        if (policy.elicitation.enabled && agent?.capabilities.elicitation) return relay(agent, question);
        return { result: Payload.of({ action: 'decline' }) };
      case 'roots/list':
        return agent?.capabilities.roots ? relay(agent, question) : METHOD_NOT_FOUND;
      default:
        return METHOD_NOT_FOUND;
    }
  },
};
