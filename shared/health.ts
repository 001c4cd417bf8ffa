import { failureOf, type InstanceView, type ServerView } from './server';

/** From worst to best, which is the order of the list. */
const HEALTHS = ['down', 'shaky', 'starting', 'fine', 'off'] as const;
export type Health = (typeof HEALTHS)[number];

/** How one instance fares, or a server as a whole, which has no `id`. */
export type Condition = Pick<InstanceView, 'project' | 'status' | 'breaker'> & { id?: number };

export function healthIn({ status, breaker }: Condition): Health {
  if (status.state === 'disabled') return 'off';
  if ('failure' in status) return 'down';
  if (failureOf(status) || breaker.state !== 'closed') return 'shaky';
  return status.state === 'connecting' ? 'starting' : 'fine';
}

const isTrouble = (condition: Condition): boolean => ['down', 'shaky'].includes(healthIn(condition));
const rankOf = (condition: Condition): number =>
  isTrouble(condition) ? HEALTHS.indexOf(healthIn(condition)) : HEALTHS.length;

/** Worst first. A server's own status is that of its best instance, so it would hide the others' trouble. */
export function troublesOf(server: ServerView): Condition[] {
  if (server.status.state === 'disabled') return [];
  const troubled = server.instances.filter(isTrouble).sort((a, b) => rankOf(a) - rankOf(b));
  // An entry that cannot be read has no instance, and a breaker outlasts an instance that has stopped.
  return troubled.length === 0 && isTrouble(server) ? [server] : troubled;
}

/** What the window and the tray say of a server: its worst trouble, or else its own status. */
export const conditionOf = (server: ServerView): Condition => troublesOf(server)[0] ?? server;
export const healthOf = (server: ServerView): Health => healthIn(conditionOf(server));
export const inTrouble = (server: ServerView): boolean => troublesOf(server).length > 0;

/** The breaker that is open, or else nearest to opening. */
export function worstBreaker({ breaker, instances }: ServerView): Condition['breaker'] {
  if (breaker.state !== 'closed') return breaker;
  return instances.reduce(
    (worst, one) => (one.breaker.failures > worst.failures ? one.breaker : worst),
    breaker,
  );
}

/** The rest keep the order of the file, so that a row does not move when its server restarts or is turned off. */
export function troubleFirst(servers: ServerView[]): ServerView[] {
  return servers.toSorted((a, b) => rankOf(conditionOf(a)) - rankOf(conditionOf(b)));
}
