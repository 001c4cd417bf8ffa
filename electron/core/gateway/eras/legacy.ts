import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { isList, isObject } from '#shared/json';
import { say } from '#shared/message';
import { isAtLeast, isLogLevel, LOG_LEVEL_META, LOG_LEVELS, widenLogLevel } from '#core/call-path/log-levels';
import type { Cancel } from '#core/base/clock';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import { projectOf } from '#core/projects/project-folder';
import type { ServerDefinition } from '#core/servers/definition';
import type { Signal } from '#core/base/signal';
import { notificationText, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { LISTS } from '#core/protocol/methods';
import { LEGACY_VERSIONS } from '#core/protocol/versions';
import { progressRelay, settledView, textParam, type Job, type OpenRequest } from '../job';
import { DONE, refusal, unknownMethod } from '../messages';
import { METHODS } from '../methods/index';
import { unknownResource } from '../methods/resources';
import { offer, type Outlet } from '../outlet';
import type { Session } from '../session';
import { CORE_TASK_METHODS, startCoreTask } from '../tasks/core-tasks';
import { greetingOf } from '../view/greeting';
import { Watch } from '../watch';
import { AgentQuestions } from './agent-questions';

const MOST_ELICITATIONS = 100;
/** Requests wait for the agent's first root no longer. */
const ROOTS_PATIENCE_MS = 3000;

/** One session in the protocol versions that begin with `initialize`. */
export class LegacyEra {
  readonly questions = new AgentQuestions();
  private watch: Watch | undefined;
  private standing: Outlet | undefined;
  private isInitialized = false;
  private logLevel: string | undefined;
  private stopFollowingServers: Cancel | undefined;
  /** The URL elicitations that this agent was shown, whose completion is for it alone. */
  private elicitations: unknown[] = [];

  constructor(
    private readonly session: Session,
    /** The outlet of any request that is still open. */
    private readonly anyOutlet: () => Outlet | undefined,
  ) {}

  /** Takes the stream for what belongs to no request. */
  attach(outlet: Outlet): void {
    this.standing = outlet;
    this.watch?.deliverTo(outlet);
  }

  async serve(request: OpenRequest): Promise<Answer> {
    const { method, params, controller } = request;
    const common = METHODS.get(method) ?? CORE_TASK_METHODS.get(method);
    if (common) {
      const job = this.jobFor(request);
      const wantsTask = method === 'tools/call' && isObject(params.value.task);
      const answer = await (wantsTask
        ? startCoreTask(job, common, (status) => this.taskChanged(status))
        : common(job));
      const data = answer.error?.value.data;
      if (isObject(data) && isList(data.elicitations)) this.noteElicitations(data.elicitations);
      return answer;
    }
    switch (method) {
      case 'initialize':
        return this.initialize(params, controller.signal);
      case 'ping':
        return DONE;
      case 'logging/setLevel':
        return this.setLogLevel(params.value.level);
      case 'resources/subscribe':
        return this.subscribe(textParam(params, 'uri'), controller.signal);
      case 'resources/unsubscribe':
        this.watch?.unsubscribe(textParam(params, 'uri'));
        return DONE;
      default:
        return unknownMethod(method);
    }
  }

  initialized(): void {
    this.isInitialized = true;
    this.session.takeProjectFrom(() => this.projectOfFirstRoot());
  }

  /** Only the instances that are this agent's own have its roots. */
  rootsChanged(): void {
    const { session } = this;
    for (const server of session.view.access.servers) {
      const instance = server.existingFor(session);
      const connection = instance?.place.session && instance.supervisor.connection;
      if (connection?.era === 'legacy') connection.notify('notifications/roots/list_changed', EMPTY_PAYLOAD);
    }
    session.takeProjectFrom(() => this.projectOfFirstRoot());
  }

  close(): void {
    this.watch?.close();
    this.stopFollowingServers?.();
    this.questions.abandon();
  }

  private async projectOfFirstRoot(): Promise<string | null> {
    const { clock, userHome } = this.session.services;
    const patience = new AbortController();
    const cancel = clock.after(ROOTS_PATIENCE_MS, () => patience.abort());
    const { result } = await this.ask(undefined, 'roots/list', EMPTY_PAYLOAD, patience.signal);
    cancel();
    // If the agent does not give its roots, the session stays in its project.
    if (!result) return this.session.project;
    const [first] = isList(result.value.roots) ? result.value.roots : [];
    try {
      return isObject(first) ? projectOf(fileURLToPath(String(first.uri)), userHome) : null;
    } catch {
      // A root on another machine is no folder of this one.
      return null;
    }
  }

  private async initialize({ value }: Payload, signal: Signal): Promise<Answer> {
    const { session } = this;
    session.agent.ask = (method, params, withdrawn) => this.ask(undefined, method, params, withdrawn);
    session.isListening = () => this.isInitialized && this.routeFor(undefined) !== undefined;
    session.introduce(value.clientInfo, value.capabilities);
    const view = await settledView(session, signal);
    if (!signal.aborted) this.watching();
    return {
      result: Payload.of({
        protocolVersion:
          LEGACY_VERSIONS.find((known) => known === value.protocolVersion) ?? LEGACY_VERSIONS[0],
        ...greetingOf(view.access, 'legacy', session.services.version),
      }),
    };
  }

  private taskChanged(status: Payload): void {
    offer(this.routeFor(undefined), notificationText('notifications/tasks/status', status.text));
  }

  private watching(): Watch {
    if (this.watch) return this.watch;
    this.watch = new Watch(this.session, LISTS);
    if (this.standing) this.watch.deliverTo(this.standing);
    this.session.notified.on((...notification) => this.notified(...notification));
    return this.watch;
  }

  private async subscribe(uri: string, signal: Signal): Promise<Answer> {
    await settledView(this.session, signal);
    signal.throwIfAborted();
    return (await this.watching().subscribe(uri)) ? DONE : unknownResource(uri);
  }

  private setLogLevel(level: unknown): Answer {
    if (!isLogLevel(level))
      return refusal(CODE.invalidParams, say('gateway:badLogLevel', { levels: LOG_LEVELS.join(', ') }));
    const { session } = this;
    const tell = (server: ServerDefinition | undefined): void => {
      const connection = server?.existingFor(session)?.supervisor.connection;
      if (connection) widenLogLevel(connection, level);
    };
    this.logLevel = level;
    session.view.access.servers.forEach(tell);
    this.stopFollowingServers?.();
    this.stopFollowingServers = session.services.fleet.serverChanged.on((name) =>
      tell(session.view.access.servers.find((server) => server.id === name)),
    );
    return DONE;
  }

  private jobFor(request: OpenRequest): Job {
    const { session, logLevel } = this;
    const { method, params, controller, outlet } = request;
    const meta = logLevel && (params.member('_meta') ?? EMPTY_PAYLOAD).with({ [LOG_LEVEL_META]: logLevel });
    return {
      session,
      caller: session.callerOfRequest(),
      method,
      controller,
      params: meta ? params.with({ _meta: meta }) : params,
      options: {
        signal: controller.signal,
        onProgress: progressRelay(request),
        onNotification: (_, message) => this.log(outlet.isOpen ? outlet : this.standing, message),
        agent: {
          capabilities: session.agent.capabilities,
          ask: (asked, values, withdrawn) => this.ask(outlet, asked, values, withdrawn),
        },
      },
    };
  }

  private ask(
    own: Outlet | undefined,
    method: string,
    params: Payload,
    signal: AbortSignal,
  ): Promise<Answer> {
    // A 2026-07-28 server gives its URL elicitation no id, which this agent requires.
    const lacksId =
      method === 'elicitation/create' && params.value.mode === 'url' && !params.value.elicitationId;
    const asked = lacksId ? params.with({ elicitationId: randomUUID() }) : params;
    this.noteElicitations([asked.value]);
    return this.questions.ask(() => this.routeFor(own), method, asked, signal);
  }

  private routeFor(own: Outlet | undefined): Outlet | undefined {
    return [own, this.standing].find((each) => each?.isOpen) ?? this.anyOutlet();
  }

  private noteElicitations(shown: unknown[]): void {
    const ids = shown.filter(isObject).flatMap(({ elicitationId }) => elicitationId ?? []);
    this.elicitations = [...this.elicitations, ...ids].slice(-MOST_ELICITATIONS);
  }

  private log(outlet: Outlet | undefined, message: Payload): void {
    if (isAtLeast(message.value.level, this.logLevel ?? 'debug'))
      offer(outlet, notificationText('notifications/message', message.text));
  }

  private notified(server: string, method: string, params: Payload, isOwn: boolean): void {
    if (!this.session.view.access.servers.some(({ name }) => name === server)) return;
    // What a shared server logs between calls goes only to those who asked for its log.
    if (method === 'notifications/message' && (isOwn || this.logLevel)) this.log(this.standing, params);
    if (
      method === 'notifications/elicitation/complete' &&
      this.elicitations.includes(params.value.elicitationId)
    )
      offer(this.standing ?? this.anyOutlet(), notificationText(method, params.text));
  }
}
