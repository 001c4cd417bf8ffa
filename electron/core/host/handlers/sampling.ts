import type { Handlers } from '#shared/contract/declare';
import type { samplingMethods } from '#shared/contract/sampling';
import type { Host } from '../host';
import { parseArguments } from './servers';

/** What talks to a model is loaded late, because it brings the model SDK. */
export function samplingHandlers(host: Host): Handlers<typeof samplingMethods> {
  const { models, questions, fleet, calls, clients } = host;
  const { clock, network } = host.services;
  return {
    'model.save': ({ key, ...setting }) => models.save(setting, key),
    'model.forget': () => models.forget(),
    async 'model.test'({ draft }, { signal }) {
      const { testModel } = await import('#core/sampling/model/probe');
      const access = draft ? await models.accessTo(draft, draft.key) : await models.access();
      return testModel({ clock, network }, access, signal);
    },
    async 'model.list'({ key, ...provider }, { signal }) {
      const { listModels } = await import('#core/sampling/model/probe');
      return listModels({ clock, network }, await models.accessTo(provider, key), signal);
    },
    'questions.read': ({ id }) => questions.read(id),
    'questions.answer': ({ id, action, contentJson }) =>
      questions.answer(id, action, parseArguments(contentJson)),
    async 'ask.send'(input, context) {
      const { signal, report } = context;
      const session = await clients.of(context, input, 'ask');
      const chosen = input.servers?.map((name) => fleet.get(name, session.project).name);
      const caller = clients.callerOf(session, chosen);
      const { converse } = await import('#core/ask/converse');
      return converse({ clock, network, calls, caller }, await models.access(), input, report, signal);
    },
  };
}
