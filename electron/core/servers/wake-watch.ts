import type { Cancel, Clock } from '#core/base/clock';

const LOOK_EVERY_MS = 5000;
const SLEPT_AFTER_MS = 3 * LOOK_EVERY_MS;

/**
 * Calls `onWake` after the machine has slept or has gained a network address.
 * It needs no help from the desktop, so it works for `serve` too.
 */
export function watchForWake(clock: Clock, addresses: () => string[], onWake: () => void): Cancel {
  let cancel: Cancel;
  const lookLater = (known: string[]): void => {
    const lookedAt = clock.now();
    cancel = clock.after(LOOK_EVERY_MS, () => {
      const current = addresses();
      if (clock.now() - lookedAt > SLEPT_AFTER_MS || current.some((address) => !known.includes(address)))
        onWake();
      lookLater(current);
    });
  };
  lookLater(addresses());
  return () => cancel();
}
