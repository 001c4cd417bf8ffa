import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';

const REST_MS = 4;

/** A call needs the thread several times, and would wait out a scan's turn each time. So while calls come, scans rest. */
export class Pace {
  private hasSeenCall = false;

  noteCall(): void {
    this.hasSeenCall = true;
  }

  async makeWay(): Promise<void> {
    const { hasSeenCall } = this;
    this.hasSeenCall = false;
    await (hasSeenCall ? delay(REST_MS) : nextTurn());
  }
}
