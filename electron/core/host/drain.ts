import { sleep, type Clock } from '#core/base/clock';
import type { Call } from '#core/calls/call';
import type { CallQueue } from '#core/calls/queue';
import type { Fleet } from '#core/servers/fleet';

const POLL_MS = 50;
const LULL_PATIENCE_MS = 30_000;

/** Waits for the calls that run now, and then up to 30 s more for a moment when none is running. */
export async function drain(fleet: Fleet, clock: Clock): Promise<void> {
  const queues = (): CallQueue[] => fleet.all.flatMap(({ instances }) => instances).map(({ queue }) => queue);
  const calls = (): Call[] => queues().flatMap(({ all }) => all);
  // No timeout ends a task that its agent follows, so it gets only as long as the lull is waited for.
  const isOpenEnded = (call: Call): boolean =>
    call.options.onTask !== undefined && queues().some(({ tasks }) => tasks.has(call));
  const pending = calls();
  while (pending.some((call) => !call.hasEnded && !isOpenEnded(call))) await sleep(clock, POLL_MS);
  const giveUpAt = clock.elapsed() + LULL_PATIENCE_MS;
  while (calls().length > 0 && clock.elapsed() < giveUpAt) await sleep(clock, POLL_MS);
}
