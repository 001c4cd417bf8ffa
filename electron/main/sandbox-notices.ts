import type { ActivityEvent } from '#shared/activity';
import { say } from '#shared/message';
import { offersOf } from '#shared/sandbox-view';
import type { ServerView } from '#shared/server';
import { serverTitle } from '#shared/server-id';
import type { Incident } from './incidents';

/** A server can invent hosts, and must not be able to fill the screen with them. */
const QUIET_MS = 60_000;
const MOST_PER_SERVER = 10;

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
