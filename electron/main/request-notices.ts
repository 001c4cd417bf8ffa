import type { ActivityEvent } from '#shared/activity';
import type { PendingCall } from '#shared/approvals';
import { say } from '#shared/message';
import type { WaitingQuestion } from '#shared/questions';
import { offersOf } from '#shared/sandbox-view';
import type { ServerView } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import type { Incident } from './incidents';

/** A server can invent hosts, and must not be able to fill the screen with them. */
const QUIET_MS = 60_000;
const MOST_PER_SERVER = 10;

/** Picks out the servers' requests that are news: a first use of a model, and a question that nobody sees. */
export class RequestNotices {
  private asking = new Set<string>();

  /** Questions that pile up behind a server's first are the same piece of news. */
  observe(questions: WaitingQuestion[], activity: ActivityEvent[], isWatched: boolean): Incident[] {
    const before = this.asking;
    this.asking = new Set(questions.map(({ server }) => server));
    const unseen = isWatched ? [] : [...this.asking].filter((server) => !before.has(server));
    const newcomers = activity.filter((event) => event.kind === 'sampling' && event.first);
    return [
      ...unseen.map((server): Incident => ({
        kind: 'question',
        server,
        title: say('sampling:notice.question', { name: serverTitle(server) }),
        body: say('sampling:notice.questionBody'),
        route: { page: 'server', name: server, tab: 'overview' },
      })),
      ...newcomers.map(({ server }): Incident => ({
        kind: 'firstUse',
        server,
        title: say('sampling:notice.firstUse', { name: serverTitle(server) }),
        body: say('sampling:notice.firstUseBody'),
        route: { page: 'sampling' },
      })),
    ];
  }
}

/** Picks out the calls that wait for approval while nobody is looking at the window. */
export class ApprovalNotices {
  private waiting = new Set<string>();

  /** Calls that pile up behind a server's first are the same piece of news. */
  observe(calls: PendingCall[], isWatched: boolean): Incident[] {
    const before = this.waiting;
    this.waiting = new Set(calls.map(({ server }) => server));
    const firsts = calls.filter(
      (call) => !before.has(call.server) && call === calls.find(({ server }) => server === call.server),
    );
    return (isWatched ? [] : firsts).map(({ server, agent, tool, project }) => ({
      kind: 'approval',
      server,
      title: say('desktop:incidents.approval', { name: serverTitle(server, project) }),
      body: say('desktop:incidents.approvalBody', { agent, tool }),
      route: { page: 'server', name: server, tab: 'overview' },
    }));
  }
}

/** Tells of each blocked host once. */
export class SandboxNotices {
  private readonly told = new Map<string, { rules: string[]; at: number }>();

  observe(servers: ServerView[], activity: ActivityEvent[]): Incident[] {
    return activity.flatMap((event): Incident | [] => {
      if (event.kind !== 'sandbox') return [];
      const { server: name, host, port, time } = event;
      const sandbox = servers.find((server) => server.name === name)?.sandbox ?? null;
      const rule = offersOf(sandbox).find((offer) => offer.host === host && offer.port === port)?.rule;
      const { rules = [], at = -Infinity } = this.told.get(name) ?? {};
      if (!rule || rules.includes(rule) || rules.length >= MOST_PER_SERVER || time - at < QUIET_MS) return [];
      this.told.set(name, { rules: [...rules, rule], at: time });
      return {
        kind: 'sandbox',
        server: name,
        title: say('sandbox:notice.title', { name: serverTitle(name) }),
        body: say('sandbox:notice.body', { rule }),
        // A stray click on the notification itself must not grant anything.
        route: { page: 'server', name, tab: 'overview' },
        action: { label: say('sandbox:allow', { rule }), command: { type: 'allow-host', name, rule } },
      };
    });
  }
}
