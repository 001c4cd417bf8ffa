import { HEADLINE } from '#shared/failure';

const KEPT_LINES = 20;
/** An error from further back than this is unlikely to be why the server ended. */
const HEADLINE_REACH = 1000;
const GAP = '…';

// As Node, Bun, Deno, Java and .NET write them, and Rust with a backtrace.
const FRAME = /^\s+(at \S.*(\)|:\d+|:line \d+)( \{)?$|\d+: +(0x|<|\w+::))/;

/** The end of what a server printed. The line that names an error outlasts the stack and the dump that follow it. */
export class LastOutput {
  private readonly tail: string[] = [];
  private headline: { text: string; linesAfter: number } | undefined;
  private isInStack = false;

  add(line: string): void {
    const isFrame = FRAME.test(line);
    // The first frame says where it happened. The logs have the rest.
    if (isFrame && this.isInStack) return;
    this.isInStack = isFrame;
    if (this.tail.push(line) > KEPT_LINES) this.tail.shift();
    if (HEADLINE.test(line)) this.headline = { text: line, linesAfter: 0 };
    else if (this.headline && ++this.headline.linesAfter > HEADLINE_REACH) this.headline = undefined;
  }

  get lines(): string[] {
    const { headline, tail } = this;
    return headline && headline.linesAfter >= KEPT_LINES ? [headline.text, GAP, ...tail] : [...tail];
  }
}
