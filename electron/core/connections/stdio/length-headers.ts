import { LIMITS } from '#shared/limits';

const CONTENT_LENGTH = /^content-length: *(\d+)\s*$/i;
const CONTENT_TYPE = /^content-type:/i;

/** A body past the limit is refused as the long line that it then is. */
const isReadable = (bytes: number): boolean => bytes > 0 && bytes <= LIMITS.messageBytes;

/** Some servers frame what they write as a language server does: headers, a blank line, and no line break at the end. */
export class LengthHeaders {
  /** How many bytes the next message has, once its headers have ended. */
  bodyBytes: number | undefined;
  private announced: number | undefined;
  /** From a server that has answered in a plain line, what looks like a header is only a log. */
  private usesPlainLines = false;
  private wasBody = false;

  /** Returns whether `line` is framing, and no message. */
  take(line: string): boolean {
    if (this.usesPlainLines) return false;
    const { announced, bodyBytes } = this;
    this.wasBody = bodyBytes !== undefined;
    this.announced = this.bodyBytes = undefined;
    const length = CONTENT_LENGTH.exec(line)?.[1];
    if (length !== undefined) this.announced = isReadable(Number(length)) ? Number(length) : undefined;
    else if (announced === undefined) return false;
    else if (line.trim() === '') this.bodyBytes = announced;
    else if (CONTENT_TYPE.test(line)) this.announced = announced;
    else return false;
    return true;
  }

  /** The last line held an answer. */
  answered(): void {
    this.usesPlainLines ||= !this.wasBody;
  }
}
