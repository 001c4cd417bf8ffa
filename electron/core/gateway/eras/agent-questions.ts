import { randomInt } from 'node:crypto';
import { say } from '#shared/message';
import type { Payload } from '#core/base/payload';
import { onAbort } from '#core/base/signal';
import { notificationText, requestText, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { refusal } from '../messages';
import type { Outlet } from '../outlet';

/** The servers' requests that have been sent on to one legacy agent, under ids of the gateway's own. */
export class AgentQuestions {
  private readonly open = new Map<string, (answer: Answer) => void>();
  /** Random, so that a late answer to a host that has since restarted matches nothing. */
  private nextId = randomInt(1, 2 ** 30);

  /** `route` picks the outlet, and is asked again for a withdrawal because the first may have closed. */
  ask(
    route: () => Outlet | undefined,
    method: string,
    params: Payload,
    signal: AbortSignal,
  ): Promise<Answer> {
    const outlet = route();
    if (!outlet) return Promise.resolve(refusal(CODE.internalError, say('gateway:cannotAsk')));
    const id = this.nextId++;
    return new Promise((resolve) => {
      outlet.send(requestText(id, method, params.text));
      const unlink = onAbort(signal, () => {
        this.open.delete(String(id));
        route()?.send(notificationText('notifications/cancelled', `{"requestId":${id}}`));
        resolve(refusal(CODE.internalError, say('errors:cancelled')));
      });
      if (signal.aborted) return;
      this.open.set(String(id), (answer) => {
        unlink();
        resolve(answer);
      });
    });
  }

  answered(id: string, answer: Answer): void {
    this.open.get(id)?.(answer);
    this.open.delete(id);
  }

  abandon(): void {
    for (const id of this.open.keys())
      this.answered(id, refusal(CODE.internalError, say('gateway:agentLeft')));
  }
}
