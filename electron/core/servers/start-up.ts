import type { Cancel, Clock } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import type { Fleet } from './fleet';

const SETTLED_AFTER_MS = 120_000;

/** Start-up is over when no server is making its first connection any more, or two minutes after the last install. */
export class StartUp {
  readonly settled = new Emitter();
  isSettled = false;
  private stops: Cancel[] = [];

  watch(fleet: Fleet, clock: Clock): void {
    const settle = (): void => {
      this.stop();
      this.isSettled = true;
      this.settled.emit();
    };
    let cancelTimer: Cancel | undefined;
    const look = (): void => {
      if (fleet.all.some(({ instances }) => instances.some(({ isInstalling }) => isInstalling))) {
        cancelTimer?.();
        cancelTimer = undefined;
      } else cancelTimer ??= clock.after(SETTLED_AFTER_MS, settle);
      if (!fleet.all.some(({ status }) => status.state === 'connecting')) settle();
    };
    this.stops = [fleet.serverChanged.on(look), fleet.reconciled.on(look), () => cancelTimer?.()];
    look();
  }

  stop(): void {
    for (const stop of this.stops) stop();
  }
}
