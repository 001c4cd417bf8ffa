/** Lets the browser open unasked for one server at a time. */
export class OfferLine {
  private last: Promise<boolean> | undefined;

  /** Runs `offer` after those before it. Once the user lets one go (`false`), the rest wait for a click. */
  join(offer: () => Promise<boolean>): void {
    const turn = (this.last ?? Promise.resolve(true)).then((goesOn) => goesOn && offer()).catch(() => false);
    this.last = turn;
    void turn.then(() => {
      if (this.last === turn) this.last = undefined;
    });
  }
}
