import { isList, isObject } from '#shared/json';
import { say } from '#shared/message';
import { Payload } from '#core/base/payload';
import { onAbort } from '#core/base/signal';
import { notificationText, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { META, metaOf } from '#core/protocol/meta';
import { LISTS } from '#core/protocol/methods';
import { STATELESS_VERSION } from '#core/protocol/versions';
import { hasExtension, TASKS_EXTENSION, withExtension } from '#core/protocol/tasks';
import { settledView, type Job, type OpenRequest } from '../job';
import { DONE, refusal, unknownMethod, type AgentRequest } from '../messages';
import { METHODS } from '../methods/index';
import type { Session } from '../session';
import { callAllowingTask, detailsOf, EXTENSION_TASK_METHODS } from '../tasks/extension-tasks';
import { greetingOf } from '../view/greeting';
import { Watch } from '../watch';
import { ParkedCalls } from './parked-calls';
import { ResumableCall } from './resumable-call';

export const isStateless = ({ method, params }: AgentRequest): boolean =>
  method === 'server/discover' || META.version in metaOf(params);

export const unsupportedVersion = (requested: string): Answer =>
  refusal(CODE.unsupportedVersion, say('gateway:unsupportedVersion', { version: requested }), {
    supported: [STATELESS_VERSION],
    requested,
  });

/** What is wrong with the part of a request that stands in for a handshake. */
export function envelopeFault({ params }: AgentRequest): Answer | undefined {
  const { [META.version]: version, [META.capabilities]: capabilities } = metaOf(params);
  const lacks = (key: string): Answer => refusal(CODE.invalidParams, say('gateway:needsMeta', { key }));
  if (typeof version !== 'string') return lacks(META.version);
  if (version !== STATELESS_VERSION) return unsupportedVersion(version);
  return isObject(capabilities) ? undefined : lacks(META.capabilities);
}

const TASKS_NEEDED = refusal(CODE.missingCapability, say('gateway:needsTasks'), {
  requiredCapabilities: withExtension({}, TASKS_EXTENSION, {}),
});

/** One session's requests in protocol 2026-07-28, where each says for itself who is asking. */
export class StatelessEra {
  private readonly parked: ParkedCalls;

  constructor(private readonly session: Session) {
    this.parked = new ParkedCalls(session.services.clock);
  }

  async serve(request: OpenRequest): Promise<Answer> {
    const fault = envelopeFault(request);
    if (fault) return fault;
    const meta = metaOf(request.params);
    const capabilities = meta[META.capabilities];
    const knowsTasks = isObject(capabilities) && hasExtension(capabilities, TASKS_EXTENSION);
    this.session.introduce(meta[META.clientInfo], capabilities);
    const common = METHODS.get(request.method);
    if (common && knowsTasks && request.method === 'tools/call')
      return this.call(request, (job) => callAllowingTask(job, common));
    if (common) return this.call(request, common);
    const onTask = EXTENSION_TASK_METHODS.get(request.method);
    if (onTask && !knowsTasks) return TASKS_NEEDED;
    if (onTask)
      return onTask(this.session.tasks.get(this.session, request.params.value.taskId), request.params);
    if (request.method === 'server/discover') return this.discover(request);
    return request.method === 'subscriptions/listen' ? this.listen(request) : unknownMethod(request.method);
  }

  close(): void {
    this.parked.abandonAll();
  }

  private async call(request: OpenRequest, run: (job: Job) => Promise<Answer>): Promise<Answer> {
    const state = request.params.value.requestState ?? null;
    const call = state === null ? new ResumableCall(this.session, run) : this.parked.take(state, request);
    if (!call) return refusal(CODE.invalidParams, say('gateway:unknownState'));
    const { answer, needs } = await call.continueWith(request);
    if (answer) return answer;
    const requestState = this.parked.park(call, request);
    return {
      result: Payload.of({ resultType: 'input_required', requestState }).with({ inputRequests: needs }),
    };
  }

  private async discover({ controller }: OpenRequest): Promise<Answer> {
    const { session } = this;
    const { access } = await settledView(session, controller.signal);
    const { serverInfo, ...greeting } = greetingOf(access, 'stateless', session.services.version);
    const _meta = { [META.serverInfo]: serverInfo };
    return { result: Payload.of({ supportedVersions: [STATELESS_VERSION], ...greeting, _meta }) };
  }

  /** Lasts until the agent ends it. */
  private async listen({ id, params, outlet, controller: { signal } }: OpenRequest): Promise<Answer> {
    const asked = params.value.notifications;
    if (!isObject(asked)) return refusal(CODE.invalidParams, say('gateway:needsFilter'));
    if (!outlet.isOpen) return refusal(CODE.invalidRequest, say('gateway:needsEventStream'));
    const lists = LISTS.filter((list) => asked[`${list}ListChanged`] === true);
    const uris = isList(asked.resourceSubscriptions) ? asked.resourceSubscriptions.map(String) : [];
    const subscriptionId: unknown = JSON.parse(id);
    const tag = { [META.subscription]: subscriptionId };

    const watch = new Watch(this.session, lists, tag);
    const taskIds = isList(asked.taskIds) ? asked.taskIds : [];
    const tasks = taskIds.flatMap((taskId) => this.session.tasks.find(this.session, taskId) ?? []);
    const following = tasks.map((task) =>
      task.changed.on(() => watch.announce('notifications/tasks', detailsOf(task))),
    );
    try {
      if (uris.length > 0) await settledView(this.session, signal);
      const agreed = await Promise.all(uris.map((uri) => watch.subscribe(uri).catch(() => false)));
      const notifications = {
        ...Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true])),
        ...(uris.length > 0 && { resourceSubscriptions: uris.filter((_, index) => agreed[index]) }),
        ...(tasks.length > 0 && { taskIds: tasks.map((task) => task.id) }),
      };
      signal.throwIfAborted();
      const acknowledgement = JSON.stringify({ notifications, _meta: tag });
      outlet.send(notificationText('notifications/subscriptions/acknowledged', acknowledgement));
      watch.deliverTo(outlet);
      await new Promise<void>((resolve) => onAbort(signal, resolve));
      return DONE;
    } finally {
      for (const stop of following) stop();
      watch.close();
    }
  }
}
