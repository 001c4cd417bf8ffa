import type { Cancel, Clock } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import type { Fleet } from './fleet';

const SETTLED_AFTER_MS = 120_000;

/** Start-up is over when no server is making its first connection any more, or after two minutes. */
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
    const look = (): void => {
      if (!fleet.all.some(({ status }) => status.state === 'connecting')) settle();
    };
    this.stops = [
      fleet.serverChanged.on(look),
      fleet.reconciled.on(look),
      clock.after(SETTLED_AFTER_MS, settle),
    ];
    look();
  }

  stop(): void {
    for (const stop of this.stops) stop();
  }
}
