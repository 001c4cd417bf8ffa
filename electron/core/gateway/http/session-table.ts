import { say } from '#shared/message';
import type { Conversation } from '../conversation';
import type { GatewayServices } from '../services';
import type { Arrival } from '../session';
import { HttpRefusal, type Admitted } from './guard';
import { HttpSession, type SessionKind } from './http-session';

const MOST_PER_AGENT = 1000;

const keyOf = (id: string, server: string | null): string => `${id}/${server ?? ''}`;

/** The HTTP sessions. Each is found only with the token and at the endpoint that it was opened with. */
export class SessionTable {
  private readonly byToken = new Map<string, Map<string, HttpSession>>();

  constructor(
    private readonly services: GatewayServices,
    private readonly converse: (arrival: Arrival) => Conversation,
  ) {}

  find({ token, server }: Admitted, id: string): HttpSession | undefined {
    return this.byToken.get(token)?.get(keyOf(id, server));
  }

  open(
    { agent, token, server, project }: Admitted,
    id: string,
    kind: SessionKind,
    isOneProgram: boolean,
  ): HttpSession {
    const { agents, clock } = this.services;
    const sessions = this.byToken.get(token) ?? new Map<string, HttpSession>();
    if (sessions.size >= MOST_PER_AGENT) endLongestIdle([...sessions.values()]);

    const conversation = this.converse({
      agent,
      server,
      project,
      folder: project,
      isBridge: false,
      isOneProgram,
      identify() {
        const known = agents.authenticate(token);
        return project === null || known?.projects.includes(project) ? known : undefined;
      },
    });
    const session = new HttpSession(clock, kind, conversation);
    this.byToken.set(token, sessions.set(keyOf(id, server), session));
    conversation.session.ended.addEventListener('abort', () => {
      sessions.delete(keyOf(id, server));
      if (sessions.size === 0) this.byToken.delete(token);
    });
    return session;
  }
}

function endLongestIdle(sessions: HttpSession[]): void {
  const [oldest] = sessions.filter(({ isIdle }) => isIdle).sort((a, b) => a.lastActiveAt - b.lastActiveAt);
  if (!oldest) throw new HttpRefusal(429, say('gateway:tooManySessions', { limit: MOST_PER_AGENT }));
  oldest.end();
}
