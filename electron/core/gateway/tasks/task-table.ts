import { messageOf, TalariaError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import type { Cancel, Clock } from '#core/base/clock';
import { errorAnswer, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { AgentTask, type TaskJob, type TaskOwner } from './agent-task';

const MOST_RUNNING = 1000;
const MOST_KEPT = 10_000;

/** A finished task keeps its arguments in memory too. */
const weightOf = ({ job, answer }: AgentTask): number =>
  job.params.text.length + ((answer?.result ?? answer?.error)?.text.length ?? 0);

/** The bridges that name no agent share a name, so each of those has only its own. */
function isVisibleTo(session: TaskOwner, { job: { session: owner }, server }: AgentTask): boolean {
  const isOwn = owner === session || (session.isNamed && owner.isNamed && owner.name === session.name);
  return isOwn && (server === null || session.view.access.sees(server));
}

/** The tasks of all agents. Each is found only by the agent that began it. */
export class TaskTable {
  private readonly tasks = new Map<unknown, AgentTask>();
  /** The finished ones, oldest first. */
  private readonly expiries = new Map<AgentTask, Cancel>();
  private keptLength = 0;

  constructor(private readonly clock: Clock) {}

  /**
   * Runs a call for an agent that can follow a task. Resolves with the task as soon as the server makes one, and
   * otherwise with the call's answer. With `always`, that comes as a finished task.
   */
  start<Job extends TaskJob>(
    job: Job,
    run: (job: Job) => Promise<Answer>,
    always: boolean,
  ): Promise<AgentTask | Answer> {
    const { session, options } = job;
    if (this.tasks.size - this.expiries.size >= MOST_RUNNING && this.runningOf(session) >= MOST_RUNNING)
      throw new TalariaError('unavailable', say('gateway:tooManyTasks', { limit: MOST_RUNNING }));
    return new Promise((resolve, reject) => {
      let task: AgentTask | undefined;
      let aimedAt: string | null = null;
      options.onAimed = (server) => (aimedAt = server);
      options.onTask = (source) => {
        const settled = Promise.resolve()
          .then(() => answering)
          .catch((error: unknown) => errorAnswer(CODE.internalError, messageOf(error)));
        resolve((task = this.add(new AgentTask(this.clock, job, aimedAt, source, settled))));
        options.agent &&= { capabilities: options.agent.capabilities, ask: task.ask };
      };
      const answering = run(job);
      answering.then((answer) => {
        if (task || !always || answer.error) resolve(answer);
        else resolve(this.add(new AgentTask(this.clock, job, aimedAt, null, Promise.resolve(answer))));
      }, reject);
    });
  }

  find(session: TaskOwner, taskId: unknown): AgentTask | undefined {
    const task = this.tasks.get(taskId);
    return task && isVisibleTo(session, task) ? task : undefined;
  }

  get(session: TaskOwner, taskId: unknown): AgentTask {
    const task = this.find(session, taskId);
    if (task) return task;
    throw new TalariaError('not-found', say('gateway:unknownTask', { taskId: String(taskId).slice(0, 100) }));
  }

  of(session: TaskOwner): AgentTask[] {
    return [...this.tasks.values()].filter((task) => isVisibleTo(session, task));
  }

  close(): void {
    for (const task of this.expiries.keys()) this.forget(task);
    this.tasks.clear();
  }

  private runningOf({ name }: TaskOwner): number {
    return [...this.tasks.values()].filter(({ job, answer }) => !answer && job.session.name === name).length;
  }

  private add(task: AgentTask): AgentTask {
    this.tasks.set(task.id, task);
    void task.finished.then(() => this.keep(task));
    return task;
  }

  private keep(task: AgentTask): void {
    if (!this.tasks.has(task.id)) return;
    this.expiries.set(
      task,
      this.clock.after(task.state.ttlMs ?? 0, () => this.forget(task)),
    );
    this.keptLength += weightOf(task);
    for (const oldest of this.expiries.keys()) {
      if (oldest === task || (this.keptLength <= LIMITS.messageBytes && this.expiries.size <= MOST_KEPT))
        break;
      this.forget(oldest);
    }
  }

  private forget(task: AgentTask): void {
    this.expiries.get(task)?.();
    this.expiries.delete(task);
    this.tasks.delete(task.id);
    this.keptLength -= weightOf(task);
  }
}
