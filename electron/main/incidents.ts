import type { ActivityEvent } from '#shared/activity';
import { troublesOf, type Condition } from '#shared/health';
import { say, type Message } from '#shared/message';
import type { PageId, Route } from '#shared/routes';
import type { ServerView } from '#shared/server';
import { serverId, serverTitle } from '#shared/server-id';
import type { DesktopCommand } from './commands';

/** A notification, and the page that it opens. */
export interface Notice {
  title: Message;
  body: Message;
  route: Route;
  /** A button, on the systems whose notifications have them. */
  action?: { label: Message; command: DesktopCommand };
}

/** Something worth one notification. */
export interface Incident extends Notice {
  kind: 'trouble' | 'tools' | 'approval' | 'question' | 'firstUse' | 'sandbox';
  server: string;
}

/** Changes to a server's tools that follow each other this closely are one incident. */
const TOOL_CHANGE_QUIET_MS = 10 * 60_000;
const MOST_AT_ONCE = 2;
const PAGE_FOR_MANY: Record<Incident['kind'], PageId> = {
  trouble: 'servers',
  tools: 'refresh',
  approval: 'servers',
  question: 'servers',
  firstUse: 'sampling',
  sandbox: 'servers',
};

/** Picks out what is news. Trouble is reported when it starts, and not again until the server was well. */
export class IncidentTracker {
  private reported = new Map<string, Set<string>>();
  private readonly lastToolChange = new Map<string, number>();

  observe(servers: ServerView[], activity: ActivityEvent[]): Incident[] {
    const before = this.reported;
    this.reported = new Map();
    const incidents: Incident[] = [];
    for (const server of servers) {
      const { name } = server;
      const troubles = troublesOf(server);
      // An instance that is starting again is not well yet, so what was reported of it stands.
      for (const condition of [...server.instances, server]) {
        if (isWell(condition)) continue;
        const key = serverId(name, condition.project);
        const reported = this.reported.get(key) ?? before.get(key) ?? new Set();
        this.reported.set(key, reported);
        const trouble = troubles.includes(condition) && troubleOf(condition);
        if (!trouble || reported.has(trouble.kind)) continue;
        reported.add(trouble.kind);
        const title = say(`desktop:incidents.${trouble.kind}`, {
          name: serverTitle(name, condition.project),
        });
        const route: Route = { page: 'server', name, tab: 'overview' };
        incidents.push({ kind: 'trouble', server: name, title, body: trouble.body, route });
      }
    }
    return [...incidents, ...activity.flatMap((event) => this.toolChange(event))];
  }

  private toolChange(event: ActivityEvent): Incident[] {
    if (event.kind !== 'refresh') return [];
    const counts = {
      added: event.added.length,
      removed: event.removed.length,
      changed: event.changed.length,
    };
    if (counts.added + counts.removed + counts.changed === 0) return [];
    const last = this.lastToolChange.get(event.server) ?? -Infinity;
    this.lastToolChange.set(event.server, event.time);
    if (event.time - last < TOOL_CHANGE_QUIET_MS) return [];
    const title = say('desktop:incidents.toolsChanged', { name: serverTitle(event.server, event.project) });
    const body = say('desktop:incidents.toolCounts', counts);
    return [{ kind: 'tools', server: event.server, title, body, route: { page: 'refresh' } }];
  }
}

/** A lost network takes many servers down together. That is one piece of news, not a stack of them. */
export function condense(incidents: Incident[]): Notice[] {
  return [...new Set(incidents.map(({ kind }) => kind))].flatMap<Notice>((kind) => {
    const alike = incidents.filter((incident) => incident.kind === kind);
    const names = [...new Set(alike.map(({ server }) => serverTitle(server)))];
    if (names.length <= MOST_AT_ONCE) return alike;
    return {
      title: say(`desktop:incidents.many.${kind}`, { total: names.length }),
      body: say('desktop:incidents.names', { names: names.join(', ') }),
      route: { page: PAGE_FOR_MANY[kind] },
    };
  });
}

function isWell({ status: { state }, breaker }: Condition): boolean {
  return state === 'disabled' || ((state === 'connected' || state === 'idle') && breaker.state === 'closed');
}

/** Nothing while a server is still retrying: most outages mend themselves. */
function troubleOf({
  status,
  breaker,
}: Condition): { kind: 'failed' | 'blocked' | 'needs-auth' | 'tripped'; body: Message } | undefined {
  if ('failure' in status) return { kind: status.state, body: status.failure.summary };
  if (status.state !== 'connected' || breaker.state !== 'open') return undefined;
  return { kind: 'tripped', body: say('desktop:incidents.trippedBody', { count: breaker.failures }) };
}
