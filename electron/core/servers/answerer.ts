import { messageOf } from '#shared/errors';
import { isObject } from '#shared/json';
import type { ModelStore } from '#core/sampling/model/model-store';
import type { Sampler } from '#core/sampling/sampler';
import { elicit, type ElicitationServices } from '#core/questions/elicit';
import { METHOD_NOT_FOUND, type Answerer, type Question } from '#core/questions/question';
import { errorAnswer, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { APPS_EXTENSION, APPS_SETTINGS } from '#core/protocol/apps';

export interface AnswererServices extends ElicitationServices {
  models: ModelStore;
  sampler: Sampler;
}

const EVERYTHING = {
  sampling: { tools: {} },
  elicitation: { form: {}, url: {} },
  extensions: { [APPS_EXTENSION]: APPS_SETTINGS },
};

/** Sampling goes to the user's model before the agent, elicitation to the agent before the panel. */
export function createAnswerer(services: AnswererServices): Answerer {
  const { models, sampler, desk } = services;

  async function route(question: Question): Promise<Answer> {
    const { method } = question;
    if (method === 'sampling/createMessage') return sampler.answer(question);
    if (method === 'elicitation/create') return elicit(services, question);
    return METHOD_NOT_FOUND;
  }

  return {
    capabilities(policy, agent) {
      // A connection outlasts any one agent and any one setting, so it announces all that may become possible.
      const { sampling, elicitation, ...others } = agent?.capabilities ?? EVERYTHING;
      return {
        ...others,
        ...(policy.sampling.enabled && {
          sampling: models.view.source === 'none' ? sampling : EVERYTHING.sampling,
        }),
        ...(policy.elicitation.enabled && {
          elicitation: desk
            ? { ...EVERYTHING.elicitation, ...(isObject(elicitation) && elicitation) }
            : elicitation,
        }),
      };
    },
    answer: (question) =>
      route(question).catch((error: unknown) => errorAnswer(CODE.internalError, messageOf(error))),
  };
}
