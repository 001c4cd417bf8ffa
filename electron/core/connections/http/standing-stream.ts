import { sleep, type Clock } from '#core/base/clock';
import { hasCause } from '../failures';
import type { Receiver } from '../rpc/channel';
import { parseMessages } from '../rpc/messages';
import { HEALTHY_STREAM_MS } from '../reopening';
import { isEventStream, readErrorText } from './bodies';
import { EventCursor } from './event-cursor';
import type { HttpClient } from './http-client';
import { isGone } from './http-failure';
import type { RemoteSession } from './http-session';

interface StandingStream {
  client: HttpClient;
  clock: Clock;
  session: RemoteSession;
  receiver: Receiver;
  signal: AbortSignal;
  onAnswered: () => void;
  /** Called when messages may have been missed. */
  onGap: () => void;
  onExpired: () => void;
}

const isWorthRetrying = ({ status }: Response): boolean =>
  status >= 500 || [401, 408, 409, 429].includes(status);

/** Keeps open the GET stream on which a legacy server sends what belongs to no call, if it offers one. */
export async function keepStandingStream(stream: StandingStream): Promise<void> {
  const { client, clock, session, receiver, signal } = stream;
  const cursor = new EventCursor();
  let wasOpen = false;
  let failures = 0;

  async function read(response: Response): Promise<void> {
    if (wasOpen && !cursor.canResume) stream.onGap();
    wasOpen = true;
    const start = clock.elapsed();
    try {
      await cursor.read(response, (data) => {
        for (const message of parseMessages(data)) receiver.receive(message);
      });
    } finally {
      if (cursor.hasRetry || clock.elapsed() - start > HEALTHY_STREAM_MS) failures = 0;
    }
  }

  /** Resolves with whether to ask again. */
  async function heedRefusal(response: Response): Promise<boolean> {
    const body = await readErrorText(response);
    // A 404 for the first request only means that the server has no route for GET.
    if (wasOpen && (await session.isExpiredBy({ response, body }, client, signal))) {
      stream.onExpired();
      return false;
    }
    if (isWorthRetrying(response)) return true;
    const wasResuming = cursor.canResume;
    cursor.forget();
    return wasResuming;
  }

  while (!signal.aborted) {
    try {
      const headers = { ...session.headers, ...cursor.headers };
      const response = await client.send({ method: 'GET', headers, signal }).finally(stream.onAnswered);
      if (isEventStream(response)) await read(response);
      else if (!(await heedRefusal(response))) return;
    } catch (error) {
      if (isGone(error)) receiver.lose(error.failure);
      // Asking again would spend a refresh each time.
      if (hasCause(error, 'token-refused')) return;
      // Resuming would only replay the same message.
      if (hasCause(error, 'message-too-large')) cursor.forget();
    }
    await sleep(clock, cursor.delay(failures++), signal);
  }
}
