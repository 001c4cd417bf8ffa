// Tasks have two forms: the core feature of 2025-11-25, and an extension of 2026-07-28. Talaria works in the newer.
import type { TaskV1 } from '@modelcontextprotocol/ext-tasks/core/v1';
import type { TaskV2 } from '@modelcontextprotocol/ext-tasks/core/v2';
import type { ToolDefinition } from '#shared/catalog';
import { isObject, type JsonObject } from '#shared/json';
import { EMPTY_PAYLOAD, type Payload } from '#core/base/payload';
import { metaOf, withoutMeta } from './meta';

export const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks';
const RELATED_TASK = 'io.modelcontextprotocol/related-task';

export type Task = TaskV2;

const STATUSES: Task['status'][] = ['working', 'input_required', 'completed', 'failed', 'cancelled'];

export const isOver = ({ status }: Pick<Task, 'status'>): boolean =>
  status !== 'working' && status !== 'input_required';

const wholeMs = (value: unknown): number | undefined =>
  typeof value === 'number' && value >= 0 ? Math.round(value) : undefined;

/** A task as either form writes it, or `undefined` if `value` is none. */
export function readTask(value: unknown): Task | undefined {
  if (!isObject(value)) return undefined;
  const { taskId, statusMessage, createdAt, lastUpdatedAt } = value;
  const status = STATUSES.find((known) => known === value.status);
  if (typeof taskId !== 'string' || !status) return undefined;
  return {
    taskId,
    status,
    statusMessage: typeof statusMessage === 'string' ? statusMessage : undefined,
    createdAt: typeof createdAt === 'string' ? createdAt : '',
    lastUpdatedAt: typeof lastUpdatedAt === 'string' ? lastUpdatedAt : '',
    ttlMs: wholeMs(value.ttlMs ?? value.ttl) ?? null,
    pollIntervalMs: wholeMs(value.pollIntervalMs ?? value.pollInterval),
  };
}

export const asCoreTask = ({ ttlMs, pollIntervalMs, ...task }: Task): TaskV1 => ({
  ...task,
  ttl: ttlMs,
  pollInterval: pollIntervalMs,
});

export const hasExtension = ({ extensions }: JsonObject, name: string): boolean =>
  isObject(extensions) && isObject(extensions[name]);

export const withExtension = (
  capabilities: JsonObject,
  name: string,
  settings: JsonObject | undefined,
): JsonObject => ({
  ...capabilities,
  extensions: { ...(isObject(capabilities.extensions) && capabilities.extensions), [name]: settings },
});

/** Whether a server runs tools as tasks in the core form. */
export function runsCoreTasks({ tasks }: JsonObject): boolean {
  const requests = isObject(tasks) && tasks.requests;
  return isObject(requests) && isObject(requests.tools) && requests.tools.call !== undefined;
}

export const taskSupportOf = ({ execution }: ToolDefinition): unknown =>
  isObject(execution) ? execution.taskSupport : undefined;

/** The id of the task that a message of the core form belongs to. */
export function relatedTaskOf(payload: Payload): unknown {
  const related = metaOf(payload)[RELATED_TASK];
  return isObject(related) ? related.taskId : undefined;
}

/** With no `taskId`, the message no longer names a task. */
export function relatedTo(taskId: string | null, payload: Payload): Payload {
  if (taskId === null) return RELATED_TASK in metaOf(payload) ? withoutMeta(payload, RELATED_TASK) : payload;
  return payload.with({
    _meta: (payload.member('_meta') ?? EMPTY_PAYLOAD).with({ [RELATED_TASK]: { taskId } }),
  });
}
