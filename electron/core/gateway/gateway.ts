import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { agentSchema, type Agent } from '#shared/agents';
import { say } from '#shared/message';
import type { Cancel } from '#core/base/clock';
import type { Payload } from '#core/base/payload';
import { Conversation } from './conversation';
import { HttpEndpoint } from './http/endpoint';
import { SessionTable } from './http/session-table';
import type { GatewayServices } from './services';
import { Session, type Visitor } from './session';
import { refuseOverStream, serveOverStream } from './stream';
import { Views } from './view/view';

/** Servers that come up together make one announcement. */
const COALESCE_MS = 25;

/** Whoever can open the private socket is the user, and needs no token. */
const UNNAMED: Agent = agentSchema.parse({ name: 'stdio' });

export interface StreamOptions {
  /** With none, every toolset is served. */
  agent: string | null;
  /** Serves this one server under its original names. */
  server: string | null;
  /** The agent's working folder, for servers that are not shared. */
  cwd: string | null;
}

/** Serves the servers to agents, and brings each session the changes that concern it. */
export class Gateway {
  private readonly sessions = new Set<Session>();
  private readonly views: Views;
  private readonly http: HttpEndpoint;
  private cancelAnnouncement: Cancel | undefined;

  constructor(private readonly services: GatewayServices) {
    const { fleet, agents } = services;
    this.views = new Views(services);
    this.http = new HttpEndpoint(
      services,
      this.views,
      new SessionTable(services, (visitor) => this.converse(visitor)),
    );
    fleet.catalogChanged.on(() => this.changed());
    fleet.notifications.on((server, method, params) => this.notified(server, method, params));
    agents.changed.on(() => {
      this.changed();
      for (const session of this.sessions) session.reidentify();
    });
  }

  readonly serveHttp = (request: IncomingMessage, response: ServerResponse): void => {
    void this.http.serve(request, response);
  };

  /** Speaks newline-delimited MCP, in either era. Resolves when the stream has ended. */
  serveStream(stream: Duplex, { agent: name, server, cwd }: StreamOptions): Promise<void> {
    const identify = (): Agent | undefined => (name === null ? UNNAMED : this.services.agents.byName(name));
    const agent = identify();
    if (!agent) return refuseOverStream(stream, say('gateway:unknownAgent', { agent: name ?? '' }));
    if (server !== null && !this.views.of(agent, server).exists)
      return refuseOverStream(stream, say('gateway:unknownEndpoint', { server }));
    return serveOverStream(stream, this.converse({ agent, identify, server, cwd }));
  }

  /** Ends every session. */
  close(): void {
    this.cancelAnnouncement?.();
    for (const session of this.sessions) session.end();
  }

  private converse(visitor: Visitor): Conversation {
    const session = new Session(this.services, this.views, visitor);
    this.sessions.add(session);
    session.ended.addEventListener('abort', () => this.sessions.delete(session));
    return new Conversation(session);
  }

  private changed(): void {
    this.views.clear();
    if (this.sessions.size === 0) return;
    this.cancelAnnouncement ??= this.services.clock.after(COALESCE_MS, () => {
      this.cancelAnnouncement = undefined;
      for (const session of this.sessions) session.changed.emit();
    });
  }

  private notified(server: string, method: string, params: Payload): void {
    // A log message that arrives here during a call could not be traced to its caller, and may be anyone's.
    const isDuringCall = Boolean(this.services.fleet.find(server)?.link.queue.running.size);
    if (method === 'notifications/message' && isDuringCall) return;
    for (const session of this.sessions) session.notified.emit(server, method, params, false);
  }
}
