import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Agent, SessionView } from '#shared/agents';
import { say, type Message } from '#shared/message';
import type { Cancel } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import type { Payload } from '#core/base/payload';
import { userAs } from '#core/call-path/access';
import { projectOf } from '#core/projects/project-folder';
import type { ServerInstance } from '#core/servers/instance';
import { Conversation } from './conversation';
import { HttpEndpoint } from './http/endpoint';
import { SessionTable } from './http/session-table';
import type { GatewayServices } from './services';
import { mayWorkIn, Session, type Arrival } from './session';
import { refuseOverStream, serveOverStream } from './stream';
import { TaskTable } from './tasks/task-table';
import { Views } from './view/view';

/** Changes that come within this time are announced once. */
const COALESCE_MS = 25;

/** Whoever can open the private socket is the user, and needs no token. */
const UNNAMED: Agent = userAs('stdio');

/** What a bridge says of itself. */
export interface StreamOptions {
  /** With none, every toolset is served. */
  agent: string | null;
  /** Serves this one server under its original names. */
  server: string | null;
  /** Where the agent works. */
  cwd: string | null;
  env?: Record<string, string>;
  appPid?: number;
}

/** Serves the servers to agents, and brings each session the changes that concern it. */
export class Gateway {
  readonly sessionsChanged = new Emitter();
  private readonly sessions = new Set<Session>();
  private readonly views: Views;
  private readonly tasks: TaskTable;
  private readonly http: HttpEndpoint;
  private cancelAnnouncement: Cancel | undefined;

  constructor(private readonly services: GatewayServices) {
    const { fleet, agents } = services;
    this.views = new Views();
    this.tasks = new TaskTable(services.clock);
    this.http = new HttpEndpoint(
      services,
      this.views,
      new SessionTable(services, (arrival) => this.converse(arrival)),
    );
    fleet.catalogChanged.on(() => this.changed());
    fleet.notifications.on((...sent) => this.notified(...sent));
    agents.changed.on(() => {
      this.changed();
      for (const session of this.sessions) session.reidentify();
    });
  }

  get sessionViews(): SessionView[] {
    return [...this.sessions].map(({ summary }) => summary);
  }

  readonly serveHttp = (request: IncomingMessage, response: ServerResponse): void => {
    void this.http.serve(request, response);
  };

  /** Why a bridge cannot be served, if that is so. */
  async refusalOf(options: StreamOptions): Promise<Message | null> {
    const { fleet, userHome, followProject } = this.services;
    const { server, cwd } = options;
    // A worktree's own servers are known only once its file has been read.
    const project = server !== null && cwd !== null && !fleet.entryOf(server) && projectOf(cwd, userHome);
    if (project) {
      const reading = new AbortController();
      await followProject(project, reading.signal);
      reading.abort();
    }
    const arrival = this.arrivalOf(options);
    return 'message' in arrival ? arrival : null;
  }

  /** Speaks newline-delimited MCP, in either era. Resolves when the stream has ended. */
  serveStream(stream: Duplex, options: StreamOptions): Promise<void> {
    const arrival = this.arrivalOf(options);
    if ('message' in arrival) return refuseOverStream(stream, arrival);
    const { agent, server, project } = arrival;
    if (
      server !== null &&
      !this.views.of(this.services.fleet.reachIn(project), agent, server).access.sees(server)
    )
      return refuseOverStream(stream, say('gateway:unknownEndpoint', { server }));
    return serveOverStream(stream, this.converse(arrival));
  }

  /** Ends every session. */
  close(): void {
    this.cancelAnnouncement?.();
    for (const session of this.sessions) session.end();
    this.tasks.close();
  }

  private arrivalOf({ agent: name, server, cwd: folder, env, appPid }: StreamOptions): Arrival | Message {
    const { agents, fleet, userHome } = this.services;
    const identify = (): Agent | undefined => (name === null ? UNNAMED : agents.byName(name));
    const agent = identify();
    if (!agent) return say('access:unknown', { name: name ?? '' });
    const project = folder === null ? null : projectOf(folder, userHome);
    if (!mayWorkIn(agent, project)) return say('gateway:projectNotGiven', { folder: project ?? '' });
    if (server !== null && !fleet.reachIn(project).names.includes(server))
      return say('errors:unknownServer', { server });
    return { agent, identify, server, project, folder, env, appPid, isBridge: true, isOneProgram: true };
  }

  private converse(arrival: Arrival): Conversation {
    const session = new Session(this.services, this.views, this.tasks, arrival);
    this.sessions.add(session);
    session.introduced.on(() => this.sessionsChanged.emit());
    session.ended.addEventListener('abort', () => {
      this.sessions.delete(session);
      this.sessionsChanged.emit();
    });
    this.sessionsChanged.emit();
    return new Conversation(session);
  }

  private changed(): void {
    if (this.sessions.size === 0) return;
    this.cancelAnnouncement ??= this.services.clock.after(COALESCE_MS, () => {
      this.cancelAnnouncement = undefined;
      for (const session of this.sessions) session.changed.emit();
    });
  }

  /** Only the sessions that an instance serves hear what it says. */
  private notified(server: string, from: ServerInstance, method: string, params: Payload): void {
    if (method.endsWith('/list_changed')) return;
    for (const session of this.sessions) {
      if (this.services.fleet.reachOf(session).find(server)?.existingFor(session) === from)
        session.notified.emit(server, method, params, from.place.session !== null);
    }
  }
}
