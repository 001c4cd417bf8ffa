import { failureOf, type ServerView } from '#shared/server';

/** From worst to best, which is the order of the list. */
const HEALTHS = ['down', 'shaky', 'starting', 'fine', 'off'] as const;
export type Health = (typeof HEALTHS)[number];

export function healthOf({ status, breaker }: ServerView): Health {
  if (status.state === 'disabled') return 'off';
  if ('failure' in status) return 'down';
  if (failureOf(status) || breaker.state !== 'closed') return 'shaky';
  return status.state === 'connecting' ? 'starting' : 'fine';
}

export function inTrouble(server: ServerView): boolean {
  return ['down', 'shaky'].includes(healthOf(server));
}

/** The rest keep the order of the file, so that a row does not move when its server restarts or is turned off. */
export function troubleFirst(servers: ServerView[]): ServerView[] {
  const rank = (server: ServerView): number =>
    inTrouble(server) ? HEALTHS.indexOf(healthOf(server)) : HEALTHS.length;
  return servers.toSorted((a, b) => rank(a) - rank(b));
}
