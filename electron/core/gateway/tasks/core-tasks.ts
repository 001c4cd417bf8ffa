// Tasks for an agent on 2025-11-25, which asks for one with `task` and fetches its result with `tasks/result`.
import { say } from '#shared/message';
import { Payload } from '#core/base/payload';
import { unlessAborted } from '#core/base/signal';
import type { Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { asCoreTask, relatedTo, type Task } from '#core/protocol/tasks';
import type { Job } from '../job';
import { refusal } from '../messages';
import { AgentTask, type TaskQuestion } from './agent-task';

/** In this form, a tool's own error fails its task too. */
function stateOf({ state, answer }: AgentTask): ReturnType<typeof asCoreTask> {
  const status: Task['status'] =
    state.status === 'completed' && answer?.result?.value.isError === true ? 'failed' : state.status;
  return asCoreTask({ ...state, status });
}

export async function startCoreTask(
  job: Job,
  run: (job: Job) => Promise<Answer>,
  notify: (status: Payload) => void,
): Promise<Answer> {
  const task = await job.session.tasks.start(job, run, true);
  if (!(task instanceof AgentTask)) return task;
  task.changed.on(() => notify(Payload.of(stateOf(task))));
  return { result: Payload.of({ task: stateOf(task) }) };
}

/** Waits for the end, and meanwhile puts the task's questions to the agent. */
async function resultOf({ session, params, options }: Job): Promise<Answer> {
  const task = session.tasks.get(session, params.value.taskId);
  const put = new Set<TaskQuestion>();
  const putQuestions = (): void => {
    for (const question of task.questions.values()) {
      if (put.has(question)) continue;
      put.add(question);
      void options.agent
        ?.ask(question.method, relatedTo(task.id, question.params), question.signal)
        .then(question.answer);
    }
  };
  const stopListening = task.changed.on(putQuestions);
  putQuestions();
  await unlessAborted(task.finished, options.signal).catch(() => undefined);
  stopListening();
  if (!task.answer || task.state.status === 'cancelled')
    return refusal(CODE.internalError, say('errors:cancelled'));
  return task.answer.result ? { result: relatedTo(task.id, task.answer.result) } : task.answer;
}

export const CORE_TASK_METHODS = new Map<string, (job: Job) => Promise<Answer>>([
  ['tasks/result', resultOf],
  [
    'tasks/list',
    ({ session }) =>
      Promise.resolve({ result: Payload.of({ tasks: session.tasks.of(session).map(stateOf) }) }),
  ],
  [
    'tasks/get',
    async ({ session, params }) => {
      const task = session.tasks.get(session, params.value.taskId);
      await task.refresh();
      return { result: Payload.of(stateOf(task)) };
    },
  ],
  [
    'tasks/cancel',
    async ({ session, params }) => {
      const task = session.tasks.get(session, params.value.taskId);
      if (task.answer)
        return refusal(CODE.invalidParams, say('gateway:taskOver', { status: stateOf(task).status }));
      await task.cancel();
      return { result: Payload.of(stateOf(task)) };
    },
  ],
]);
