import { messageOf } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { EMPTY_PAYLOAD, type Payload } from '#core/base/payload';
import type { Answer, Listener } from '../connection';
import { tooLarge } from '../failures';
import { answerText, errorAnswer, INTERNAL_ERROR, isTooLarge } from './messages';

/** The requests that a server has made of Talaria and that wait for an answer. Ids are source text. */
export class ServerRequests {
  private readonly open = new Map<string, AbortController>();

  constructor(private readonly send: (text: string) => void) {}

  async serve(id: string, method: string, params: Payload, listener: Listener): Promise<void> {
    if (method === 'ping') {
      this.reply(id, { result: EMPTY_PAYLOAD });
      return;
    }
    if (this.open.size >= LIMITS.waitingCalls) {
      this.reply(id, errorAnswer(INTERNAL_ERROR, `${LIMITS.waitingCalls} requests are already waiting`));
      return;
    }
    this.withdraw(id);
    const request = new AbortController();
    this.open.set(id, request);
    let answer: Answer;
    try {
      answer = await listener.onRequest(method, params, request.signal);
    } catch (error) {
      answer = errorAnswer(INTERNAL_ERROR, messageOf(error));
    }
    if (request.signal.aborted) return;
    this.open.delete(id);
    this.reply(id, answer);
  }

  withdraw(id: string): void {
    this.open.get(id)?.abort();
    this.open.delete(id);
  }

  withdrawAll(): void {
    for (const id of this.open.keys()) this.withdraw(id);
  }

  private reply(id: string, answer: Answer): void {
    const text = answerText(id, answer);
    this.send(isTooLarge(text) ? answerText(id, errorAnswer(INTERNAL_ERROR, tooLarge().message)) : text);
  }
}
