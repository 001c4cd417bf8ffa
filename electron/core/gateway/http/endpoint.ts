import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { messageOf } from '#shared/errors';
import { say } from '#shared/message';
import { answerText } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { LEGACY_VERSIONS, STATELESS_VERSION } from '#core/protocol/versions';
import { isStateless, unsupportedVersion } from '../eras/stateless';
import { readMessages, refusalText, type AgentMessage, type AgentRequest } from '../messages';
import type { Exchange } from '../outlet';
import type { GatewayServices } from '../services';
import type { Views } from '../view/view';
import { acceptsEvents, sendJson, type HttpExchange } from './exchange';
import { admit, HttpRefusal, readBody, type Admitted } from './guard';
import type { HttpSession } from './http-session';
import { statelessFault } from './mirrored-headers';
import type { SessionTable } from './session-table';

const SESSION_HEADER = 'mcp-session-id';
const VERSION_HEADER = 'mcp-protocol-version';
const OWN_SESSION_HEADER = 'talaria-session';

/** Stateless requests share a session by agent, endpoint, project and `Talaria-Session`. */
const statelessId = (project: string | null, named: string): string => `\n${named}\n${project ?? ''}`;

interface Visit extends Admitted {
  request: IncomingMessage;
  response: ServerResponse;
  sessionId: string | undefined;
  version: string | undefined;
}

/** In the transport of 2024-11-05, every answer goes down the one stream. */
const overStream = (stream: HttpExchange): Exchange => ({
  outlet: stream,
  finish(text) {
    if (text !== null) stream.send(text);
  },
  onHangUp: () => undefined,
});

/** `/mcp` and `/mcp/<server>`: streamable HTTP with sessions, without them, and the older HTTP+SSE. */
export class HttpEndpoint {
  constructor(
    private readonly services: GatewayServices,
    private readonly views: Views,
    private readonly sessions: SessionTable,
  ) {}

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const visit = this.visitOf(request, response);
      if (request.method === 'POST') this.post(visit, readMessages(await readBody(request)));
      else if (request.method === 'GET') this.get(visit);
      else if (request.method === 'DELETE' && visit.sessionId) this.delete(visit);
      else throw new HttpRefusal(405, say('gateway:wrongHttpMethod'));
    } catch (error) {
      this.refuse(response, error);
    }
  }

  private visitOf(request: IncomingMessage, response: ServerResponse): Visit {
    const { agent, token, server, query, project } = admit(request, this.services);
    if (
      server !== null &&
      !this.views.of(this.services.fleet.reachIn(project), agent, server).access.sees(server)
    )
      throw new HttpRefusal(404, say('gateway:unknownEndpoint', { server }));
    const { [SESSION_HEADER]: header, [VERSION_HEADER]: version } = request.headers;
    const sessionId =
      header?.toString() || (query && new URLSearchParams(query).get('sessionId')) || undefined;
    return {
      agent,
      token,
      server,
      query,
      project,
      request,
      response,
      sessionId,
      version: version?.toString(),
    };
  }

  private post(visit: Visit, messages: AgentMessage | AgentMessage[]): void {
    const { response, sessionId, version } = visit;
    const single = Array.isArray(messages) ? undefined : messages;
    const request = single?.kind === 'request' ? single : undefined;
    const session = sessionId ? this.named(visit, sessionId) : undefined;

    if (single?.kind === 'invalid') {
      sendJson(response, 400, single.reply);
    } else if (session?.kind === 'sse' && session.standing) {
      response.writeHead(202).end();
      session.conversation.receive(messages, overStream(session.standing));
    } else if (request && isStateless(request)) {
      this.postStateless(visit, request);
    } else if (request?.method === 'initialize') {
      const id = randomUUID();
      const opened = this.open(visit, id, 'streamable');
      opened.conversation.receive(request, opened.exchangeFor(response.setHeader(SESSION_HEADER, id)));
    } else if (version === STATELESS_VERSION && !sessionId) {
      // Without a session, an id does not say whose request it means: such an agent cancels by hanging up.
      if (request) this.postStateless(visit, request);
      else if (single) response.writeHead(202).end();
      else throw new HttpRefusal(400, say('gateway:noBatches'));
    } else if (version && !LEGACY_VERSIONS.includes(version)) {
      sendJson(response, 400, answerText(request?.id ?? 'null', unsupportedVersion(version)));
    } else {
      const found = session ?? this.sessionOf(visit);
      found.conversation.receive(messages, found.exchangeFor(response));
    }
  }

  private postStateless(visit: Visit, message: AgentRequest): void {
    const { project, request, response } = visit;
    const named = request.headers[OWN_SESSION_HEADER]?.toString() ?? '';
    const id = statelessId(project, named);
    const known = this.sessions.find(visit, id);
    const view =
      known?.conversation.session.view ??
      this.views.of(this.services.fleet.reachIn(project), visit.agent, visit.server);
    const fault = statelessFault(message, request.headers, view);
    if (fault) {
      sendJson(response, 400, answerText(message.id, fault));
      return;
    }
    const session = known ?? this.open(visit, id, 'stateless', named !== '');
    session.conversation.receive(message, session.exchangeFor(response));
  }

  private get(visit: Visit): void {
    const { request, response, server, sessionId, version } = visit;
    if (version === STATELESS_VERSION) throw new HttpRefusal(405, say('gateway:wrongHttpMethod'));
    // A plain GET is a probe, such as Hermes's, which would wait for the end of the stream.
    const wantsStream = sessionId
      ? acceptsEvents(request)
      : request.headers.accept?.includes('text/event-stream');
    if (!wantsStream) throw new HttpRefusal(406, say('gateway:needsEventStream'));
    const id = sessionId ?? randomUUID();
    const session = sessionId ? this.sessionOf(visit) : this.open(visit, id, 'sse');
    const stream = session.openStream(response);
    if (sessionId) stream.touch();
    else stream.send(`/mcp${server ? `/${encodeURIComponent(server)}` : ''}?sessionId=${id}`, 'endpoint');
    session.conversation.attach(stream);
  }

  private delete(visit: Visit): void {
    this.sessionOf(visit).end();
    visit.response.writeHead(200).end();
  }

  /** Looks the token up again: it may have been revoked while the body was arriving. */
  private open(visit: Visit, id: string, kind: HttpSession['kind'], isOneProgram = true): HttpSession {
    return this.sessions.open(admit(visit.request, this.services), id, kind, isOneProgram);
  }

  private named(visit: Visit, id: string): HttpSession | undefined {
    const session = this.sessions.find(visit, id);
    if (session?.kind === 'stateless') return undefined;
    if (session && visit.project !== null && visit.project !== session.conversation.session.project)
      throw new HttpRefusal(400, say('gateway:otherProject'));
    return session;
  }

  private sessionOf(visit: Visit): HttpSession {
    if (!visit.sessionId) throw new HttpRefusal(400, say('gateway:noSession'));
    const session = this.named(visit, visit.sessionId);
    if (!session) throw new HttpRefusal(404, say('gateway:unknownSession'));
    return session;
  }

  private refuse(response: ServerResponse, error: unknown): void {
    if (response.headersSent) {
      response.destroy();
      return;
    }
    const { status, reason } =
      error instanceof HttpRefusal
        ? error
        : {
            status: 500,
            reason: say('gateway:failed', { reason: this.services.scrubber.scrub(messageOf(error)) }),
          };
    if (status === 401) response.setHeader('www-authenticate', 'Bearer realm="talaria"');
    if (status === 405) response.setHeader('allow', 'GET, POST, DELETE');
    sendJson(response, status, refusalText(CODE.refused, reason));
  }
}
