import { failureOf } from '#shared/server';
import { sleep } from '#core/base/clock';
import type { ManagedServer } from '#core/servers/managed-server';
import { onAbort, type Signal } from '#core/base/signal';
import type { GatewayServices } from '../services';
import type { View } from './view';

/** Counted from a server's start, so one that hangs holds nobody up after that. */
const AMONG_OTHERS_MS = 5000;
/** At its own endpoint there is nothing to list without it. */
const ALONE_MS = 30_000;

const isOnFirstTry = ({ listing, status }: ManagedServer): boolean =>
  !listing.offering && status.state === 'connecting' && !failureOf(status);

/** Many agents list only once, so a list waits a little for servers that are making their first connection. */
export async function awaitStartingServers(
  { clock, fleet }: GatewayServices,
  { servers, only }: View,
  signal: Signal,
): Promise<void> {
  const starting = servers.filter(isOnFirstTry);
  const patienceMs = only === null ? AMONG_OTHERS_MS : ALONE_MS;
  const remainingMs = Math.max(0, ...starting.map(({ since }) => since + patienceMs - clock.now()));
  if (remainingMs === 0) return;

  const over = new AbortController();
  const unlink = onAbort(signal, () => over.abort());
  const stopListening = fleet.serverChanged.on(() => {
    if (!starting.some(isOnFirstTry)) over.abort();
  });
  await sleep(clock, Math.min(remainingMs, patienceMs), over.signal);
  stopListening();
  unlink();
}
