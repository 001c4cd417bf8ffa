/**
 * Some servers answer a call with an error whose id is `null`. Over a pipe or one shared stream, such an error may as
 * well be about a notification or about a call that was given up, which may be another agent's. This tells when it cannot be.
 */
export class NamelessErrors {
  private unansweredCalls = 0;
  /** The first call that was sent after the last notification, until the server has answered that far. */
  private firstCallAfter: number | undefined;

  get mustBeAboutAWaitingCall(): boolean {
    return this.unansweredCalls === 0 && this.firstCallAfter === undefined;
  }

  sentOtherMessage(nextId: number): void {
    this.firstCallAfter = nextId;
  }

  gaveUpCall(): void {
    this.unansweredCalls++;
  }

  answered(id: number, wasWaiting: boolean): void {
    if (id >= (this.firstCallAfter ?? Infinity)) this.firstCallAfter = undefined;
    if (!wasWaiting && this.unansweredCalls > 0) this.unansweredCalls--;
  }
}
