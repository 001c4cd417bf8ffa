import { setMaxListeners } from 'node:events';
import { failure, FailureError } from '#shared/failure';
import { dropped, excerpt, failureIn } from '../failures';
import type { OutgoingRequest, Channel, Receiver } from '../rpc/channel';
import { parseMessages } from '../rpc/messages';
import { carriesMessage, isEventStream, readErrorText, readEvents } from './bodies';
import type { HttpClient } from './http-client';
import { isGone, networkError, responseError } from './http-failure';

/** The HTTP+SSE transport of 2024-11-05. Its one stream is the session, so it is never reopened. */
export class SseChannel implements Channel {
  readonly view: Channel['view'] = { transport: 'sse', pid: null, variables: [] };
  private readonly life = new AbortController();
  private readonly postings = new Map<OutgoingRequest, AbortController>();
  private announceInbox?: (url: URL) => void;
  /** Where messages are posted, which the stream's first event says. */
  private readonly inbox = new Promise<URL>((resolve) => (this.announceInbox = resolve));
  private receiver?: Receiver;

  constructor(private readonly client: HttpClient) {
    setMaxListeners(0, this.life.signal);
  }

  get isPaused(): boolean {
    return this.client.isPaused;
  }

  start(receiver: Receiver): void {
    this.receiver = receiver;
    this.read(receiver).catch((error: unknown) =>
      receiver.lose(failureIn(networkError(error, this.client.url))),
    );
  }

  call(call: OutgoingRequest): void {
    const posting = new AbortController();
    this.postings.set(call, posting);
    this.send(call.text, call, posting.signal)
      .catch((error: unknown) => this.receiver?.fail(call.id, error))
      .finally(() => this.postings.delete(call));
  }

  abandon(call: OutgoingRequest): boolean {
    // It may be sitting out a pause, and must not be sent when that ends.
    this.postings.get(call)?.abort();
    return true;
  }

  async send(body: string, call?: OutgoingRequest, signal = this.life.signal): Promise<number> {
    const request = { url: await this.inbox, headers: { 'content-type': 'application/json' }, body };
    const onStatus = call && ((status: number): void => void (call.status = status));
    const response = await this.client
      .send({ ...request, method: 'POST', signal, onStatus })
      .catch((error: unknown) => {
        if (isGone(error)) this.receiver?.lose(error.failure);
        throw error;
      });
    const text = await readErrorText(response);
    if (response.status === 404) this.receiver?.lose(dropped('sessionForgotten').failure);
    if (!response.ok) throw responseError(response, text);
    return response.status;
  }

  close(): Promise<void> {
    for (const each of [this.life, ...this.postings.values()]) each.abort();
    this.client.close();
    return Promise.resolve();
  }

  private async read(receiver: Receiver): Promise<never> {
    const headers = { accept: 'text/event-stream' };
    const response = await this.client.send({ method: 'GET', headers, signal: this.life.signal });
    if (!isEventStream(response)) throw responseError(response, await readErrorText(response));
    await readEvents(response, {
      onEvent: (event) => {
        if (event.event === 'endpoint') this.announceInbox?.(this.inboxAt(event.data, response.url));
        else if (carriesMessage(event)) for (const each of parseMessages(event.data)) receiver.receive(each);
      },
    });
    throw dropped('streamEnded');
  }

  private inboxAt(location: string, streamUrl: string): URL {
    const url = this.client.resolve(location, streamUrl);
    if (url) return url;
    // The rest of the address holds the session's id.
    const origin = URL.parse(location, streamUrl)?.origin ?? excerpt(location);
    throw new FailureError(failure('foreign-endpoint', { origin, own: this.client.url.origin }));
  }
}
