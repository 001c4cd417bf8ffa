// Tasks for an agent on 2026-07-28, where the server decides, and `tasks/get` carries questions and the result.
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import type { Answer } from '#core/protocol/codec';
import type { Job } from '../job';
import { DONE } from '../messages';
import { AgentTask } from './agent-task';

export function detailsOf({ state, questions, answer }: AgentTask): Payload {
  const details = Payload.of(state);
  if (state.status === 'completed')
    return details.with({ result: answer?.result?.with({ resultType: 'complete' }) });
  if (state.status === 'failed') return details.with({ error: answer?.error });
  if (state.status !== 'input_required') return details;
  const requests = [...questions].map(
    ([key, { method, params }]) => [key, Payload.of({ method }).with({ params })] as const,
  );
  return details.with({ inputRequests: EMPTY_PAYLOAD.with(Object.fromEntries(requests)) });
}

export async function callAllowingTask(job: Job, run: (job: Job) => Promise<Answer>): Promise<Answer> {
  const task = await job.session.tasks.start(job, run, false);
  // An agent that is told of a task in another state would not poll for what goes with that state.
  return task instanceof AgentTask
    ? { result: Payload.of({ resultType: 'task', ...task.state, status: 'working' }) }
    : task;
}

export const EXTENSION_TASK_METHODS = new Map<string, (task: AgentTask, params: Payload) => Promise<Answer>>([
  [
    'tasks/get',
    async (task) => {
      await task.refresh();
      return { result: detailsOf(task) };
    },
  ],
  [
    'tasks/update',
    (task, params) => {
      const responses = params.member('inputResponses');
      for (const [key, question] of task.questions) {
        const result = responses?.member(key);
        if (result) question.answer({ result });
      }
      return Promise.resolve(DONE);
    },
  ],
  ['tasks/cancel', (task) => task.cancel().then(() => DONE)],
]);
