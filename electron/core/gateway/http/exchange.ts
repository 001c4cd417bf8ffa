import { Buffer } from 'node:buffer';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { onOneLine } from '#core/base/spans';
import { isBackedUp, type Backlog, type Exchange, type Outlet } from '../outlet';

export function sendJson(response: ServerResponse, status: number, text: string): void {
  response
    .writeHead(status, [
      'content-type',
      'application/json',
      'content-length',
      String(Buffer.byteLength(text)),
    ])
    .end(text);
}

export const acceptsEvents = ({ headers: { accept = '*/*' } }: IncomingMessage): boolean =>
  accept.includes('text/event-stream') || accept.includes('*/*');

/** One HTTP response. It is plain JSON unless something has to be sent before the answer. */
export class HttpExchange implements Exchange, Outlet {
  readonly outlet = this;
  private readonly hangUpListeners: (() => void)[] = [];
  private isOver = false;
  private wasQuiet = false;

  constructor(
    private readonly response: ServerResponse,
    private readonly backlog: Backlog,
    onClosed: () => void,
  ) {
    response.on('close', () => {
      const isHangUp = !this.isOver;
      this.isOver = true;
      if (isHangUp) for (const listener of this.hangUpListeners) listener();
      onClosed();
    });
  }

  get isOpen(): boolean {
    return !this.isOver && acceptsEvents(this.response.req);
  }

  get isBackedUp(): boolean {
    return isBackedUp(this.response);
  }

  onHangUp(listener: () => void): void {
    this.hangUpListeners.push(listener);
  }

  onceDrained(listener: () => void): void {
    this.response.once('drain', listener);
  }

  send(text: string, event = 'message'): void {
    this.write(`event: ${event}\ndata: ${onOneLine(text)}\n\n`);
  }

  /** Sends a comment, which opens the stream and which clients skip. */
  touch(): void {
    this.write(':\n\n');
  }

  /** Called now and then: clients give up on a response that stays silent for minutes. */
  keepAlive(): void {
    if (this.wasQuiet && !this.isBackedUp) this.touch();
    this.wasQuiet = true;
  }

  finish(text: string | null, status = 200): void {
    const { response, backlog } = this;
    if (this.isOver) return;
    if (response.headersSent) {
      if (text !== null) this.send(text);
      response.end();
    } else if (text === null) {
      response.writeHead(202).end();
    } else {
      sendJson(response, status, text);
      backlog.count(response);
    }
    this.isOver = true;
  }

  private write(frame: string): void {
    const { response, backlog } = this;
    if (!this.isOpen) return;
    if (!response.headersSent)
      response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' });
    response.write(frame);
    backlog.count(response);
    this.wasQuiet = false;
  }
}
