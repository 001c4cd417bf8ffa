import { messageOf } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { EMPTY_PAYLOAD, type Payload } from '#core/base/payload';
import { answerText, errorAnswer, isTooLarge, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import type { Listener } from '../connection';
import { tooLarge } from '../failures';
import { weightOf } from './weight';

/** The requests that a server has made of Talaria and that wait for an answer. Ids are source text. */
export class ServerRequests {
  private readonly open = new Map<string, { request: AbortController; weight: number }>();
  private weight = 0;

  constructor(private readonly send: (text: string) => void) {}

  async serve(id: string, method: string, params: Payload, listener: Listener): Promise<void> {
    if (method === 'ping') {
      this.reply(id, { result: EMPTY_PAYLOAD });
      return;
    }
    this.withdraw(id);
    const weight = id.length + method.length + weightOf(params.text);
    const refusal = this.refusalOf(weight);
    if (refusal) {
      this.reply(id, errorAnswer(CODE.internalError, refusal));
      return;
    }
    const request = new AbortController();
    this.open.set(id, { request, weight });
    this.weight += weight;
    let answer: Answer;
    try {
      answer = await listener.onRequest(method, params, request.signal);
    } catch (error) {
      answer = errorAnswer(CODE.internalError, messageOf(error));
    }
    if (request.signal.aborted) return;
    this.forget(id);
    this.reply(id, answer);
  }

  withdraw(id: string): void {
    this.open.get(id)?.request.abort();
    this.forget(id);
  }

  withdrawAll(): void {
    for (const id of this.open.keys()) this.withdraw(id);
  }

  private refusalOf(weight: number): string | undefined {
    const { waitingCalls, waitingRequestBytes } = LIMITS;
    if (this.open.size >= waitingCalls) return `${waitingCalls} requests are already waiting`;
    if (this.weight + weight <= waitingRequestBytes) return undefined;
    return `Waiting requests would pass the limit of ${waitingRequestBytes / 2 ** 20} MiB`;
  }

  private forget(id: string): void {
    this.weight -= this.open.get(id)?.weight ?? 0;
    this.open.delete(id);
  }

  private reply(id: string, answer: Answer): void {
    const text = answerText(id, answer);
    this.send(isTooLarge(text) ? answerText(id, errorAnswer(CODE.internalError, tooLarge().message)) : text);
  }
}
