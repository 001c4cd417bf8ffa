import { isList, isObject } from '#shared/json';
import { say } from '#shared/message';
import type { Caller } from '#core/calls/call';
import { isAtLeast, isLogLevel, LOG_LEVEL_META, LOG_LEVELS, widenLogLevel } from '#core/call-path/log-levels';
import type { Cancel } from '#core/base/clock';
import type { Answer } from '#core/connections/connection';
import { LISTS } from '#core/connections/eras/greeting';
import { notificationText } from '#core/connections/rpc/messages';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import type { ManagedServer } from '#core/servers/managed-server';
import type { Signal } from '#core/base/signal';
import { progressRelay, settledView, textParam, type Job, type OpenRequest } from '../job';
import { CODE, DONE, refusal, unknownMethod } from '../messages';
import { METHODS } from '../methods/index';
import { unknownResource } from '../methods/resources';
import { offer, type Outlet } from '../outlet';
import { relayable, type Session } from '../session';
import { Watch } from '../watch';
import { AgentQuestions } from './agent-questions';

/** Newest first. */
export const LEGACY_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];

const MOST_ELICITATIONS = 100;

/** One session in the protocol versions that begin with `initialize`. */
export class LegacyEra {
  readonly questions = new AgentQuestions();
  private readonly caller: Caller;
  private watch: Watch | undefined;
  private standing: Outlet | undefined;
  private logLevel: string | undefined;
  private stopFollowingServers: Cancel | undefined;
  /** The URL elicitations that this agent was shown, whose completion is for it alone. */
  private elicitations: unknown[] = [];

  constructor(
    private readonly session: Session,
    /** The outlet of any request that is still open. */
    private readonly anyOutlet: () => Outlet | undefined,
  ) {
    this.caller = session.newCaller();
  }

  /** Takes the stream for what belongs to no request. */
  attach(outlet: Outlet): void {
    this.standing = outlet;
    this.watch?.deliverTo(outlet);
  }

  async serve(request: OpenRequest): Promise<Answer> {
    const { method, params, controller } = request;
    const common = METHODS.get(method);
    if (common) {
      const answer = await common(this.jobFor(request));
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

  /** Only the connections that are this agent's own have its roots. */
  rootsChanged(): void {
    const { view, attachment } = this.session;
    for (const server of view.servers.filter(({ policy }) => !policy.shared)) {
      const { connection } = server.linkFor(attachment).supervisor;
      if (connection?.era === 'legacy') connection.notify('notifications/roots/list_changed', EMPTY_PAYLOAD);
    }
  }

  close(): void {
    this.watch?.close();
    this.stopFollowingServers?.();
    this.questions.abandon();
  }

  private async initialize({ value }: Payload, signal: Signal): Promise<Answer> {
    const { session } = this;
    session.askable.capabilities = relayable(value.capabilities);
    session.askable.ask = (method, params, withdrawn) => this.ask(undefined, method, params, withdrawn);
    // What `/mcp` announces does not depend on its servers.
    const { greeting } = session.view.only === null ? session.view : await settledView(session, signal);
    if (!signal.aborted) this.watching();
    return {
      result: Payload.of({
        protocolVersion:
          LEGACY_VERSIONS.find((known) => known === value.protocolVersion) ?? LEGACY_VERSIONS[0],
        serverInfo: { name: 'talaria', version: session.services.version },
        ...greeting,
      }),
    };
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
    const tell = (server: ManagedServer | undefined): void => {
      const connection = server?.linkFor(session.attachment).supervisor.connection;
      if (connection) widenLogLevel(connection, level);
    };
    this.logLevel = level;
    session.view.servers.forEach(tell);
    this.stopFollowingServers?.();
    this.stopFollowingServers = session.services.fleet.serverChanged.on((name) =>
      tell(session.view.servers.find((server) => server.name === name)),
    );
    return DONE;
  }

  private jobFor(request: OpenRequest): Job {
    const { session, caller, logLevel } = this;
    const { method, params, controller, outlet } = request;
    const meta = logLevel && (params.member('_meta') ?? EMPTY_PAYLOAD).with({ [LOG_LEVEL_META]: logLevel });
    return {
      session,
      caller,
      method,
      controller,
      params: meta ? params.with({ _meta: meta }) : params,
      options: {
        signal: controller.signal,
        onProgress: progressRelay(request),
        onNotification: (_, message) => this.log(outlet.isOpen ? outlet : this.standing, message),
        agent: {
          capabilities: session.askable.capabilities,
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
    this.noteElicitations([params.value]);
    const route = (): Outlet | undefined =>
      [own, this.standing].find((each) => each?.isOpen) ?? this.anyOutlet();
    return this.questions.ask(route, method, params, signal);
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
    if (!this.session.view.servers.some(({ name }) => name === server)) return;
    // What a shared server logs between calls goes only to those who asked for its log.
    if (method === 'notifications/message' && (isOwn || this.logLevel)) this.log(this.standing, params);
    if (
      method === 'notifications/elicitation/complete' &&
      this.elicitations.includes(params.value.elicitationId)
    )
      offer(this.standing ?? this.anyOutlet(), notificationText(method, params.text));
  }
}
