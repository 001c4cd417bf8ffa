import { failureOf } from '#shared/server';
import { sleep } from '#core/base/clock';
import { abortsWith, type Signal } from '#core/base/signal';
import type { ServerInstance } from '#core/servers/instance';
import type { Session } from '../session';

/** Counted from an instance's start, so one that hangs holds nobody up after that. */
const AMONG_OTHERS_MS = 5000;
/** Longer at a server's own endpoint, which has nothing else to list. */
const ALONE_MS = 30_000;

const isOnFirstTry = ({ status }: ServerInstance): boolean =>
  status.state === 'connecting' && !failureOf(status);

/** Many agents list only once, so a list waits a little for the servers that nobody has listed yet. */
export async function awaitStartingServers(session: Session, signal: Signal): Promise<void> {
  const { clock, fleet } = session.services;
  const { servers, only } = session.view.access;
  const starting = fleet.startListing(servers, session).filter(isOnFirstTry);
  const patienceMs = only === null ? AMONG_OTHERS_MS : ALONE_MS;
  const remainingMs = Math.max(0, ...starting.map(({ since }) => since + patienceMs - clock.now()));
  if (remainingMs === 0) return;

  const over = abortsWith(signal);
  const stopListening = fleet.serverChanged.on(() => {
    if (!starting.some(isOnFirstTry)) over.abort();
  });
  await sleep(clock, Math.min(remainingMs, patienceMs), over.signal);
  stopListening();
  over.abort();
}
