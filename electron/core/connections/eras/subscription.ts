import type { JsonObject } from '#shared/json';
import { sleep, type Clock } from '#core/base/clock';
import { Payload } from '#core/base/payload';
import { abortsWith } from '#core/base/signal';
import type { Listener } from '../connection';
import type { Peer } from '../rpc/peer';
import { within } from '#core/base/waiting';
import { HEALTHY_STREAM_MS, reopenDelay } from '../reopening';
import { CODE } from '#core/protocol/codes';
import type { Envelope } from '#core/protocol/meta';

interface SubscriptionOptions {
  peer: Peer;
  clock: Clock;
  envelope: Envelope;
  /** Which notifications are wanted. */
  filter: JsonObject;
  /** Called when listening resumes, since what happened meanwhile is not replayed. */
  onGap?: () => void;
}

const ACKNOWLEDGEMENT_MS = 3000;

/** One `subscriptions/listen` request, made again whenever it ends. */
export class Subscription {
  /** Resolves when the server has acknowledged or refused, or has had its time to. */
  readonly opened: Promise<void>;
  private readonly life: AbortController;

  constructor(private readonly options: SubscriptionOptions) {
    this.life = abortsWith(options.peer.ended);
    const answered = new Promise<void>((resolve) => void this.keepOpen(resolve));
    this.opened = within(options.clock, ACKNOWLEDGEMENT_MS, answered);
  }

  close(): void {
    this.life.abort();
  }

  private async keepOpen(onAnswered: () => void): Promise<void> {
    const { clock, onGap } = this.options;
    let onAcknowledged: (() => void) | undefined = onAnswered;
    for (let failures = 0; !this.life.signal.aborted; failures++) {
      const start = clock.elapsed();
      const isOffered = await this.listen(onAcknowledged);
      if (!isOffered) break;
      onAnswered();
      onAcknowledged = onGap;
      if (clock.elapsed() - start > HEALTHY_STREAM_MS) failures = 0;
      await sleep(clock, reopenDelay(failures), this.life.signal);
    }
    onAnswered();
  }

  /** Resolves when the stream ends: `false` if the server has no such method. */
  private async listen(onAcknowledged?: () => void): Promise<boolean> {
    const { peer, envelope, filter } = this.options;
    const listener: Listener = {
      onRequest: peer.listener.onRequest,
      onNotification(method, params) {
        if (method === 'notifications/subscriptions/acknowledged') onAcknowledged?.();
        else peer.listener.onNotification(method, params);
      },
    };
    const params = Payload.of({ notifications: filter });
    const answer = await peer
      .request('subscriptions/listen', params, { signal: this.life.signal, listener }, envelope)
      .catch(() => undefined);
    if (answer?.error) peer.log('protocol', `subscriptions/listen: ${String(answer.error.value.message)}`);
    return answer?.error?.value.code !== CODE.methodNotFound;
  }
}
