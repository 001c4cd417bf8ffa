import type { PendingCall } from '#shared/approvals';
import { say } from '#shared/message';
import { serverTitle } from '#shared/server-id';
import type { Incident } from './incidents';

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
