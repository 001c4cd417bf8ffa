import { messageOf, TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { InFlight } from '#core/base/in-flight';
import type { Payload } from '#core/base/payload';
import { Aborter } from '#core/base/signal';
import { errorAnswer, identifierIn, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { splitBatch } from './batch';
import { LegacyEra } from './eras/legacy';
import { toLegacy, toStateless } from './eras/results';
import { isStateless, StatelessEra } from './eras/stateless';
import type { OpenRequest } from './job';
import { refusalText, type AgentMessage, type AgentRequest } from './messages';
import type { Exchange, Outlet } from './outlet';
import type { Session } from './session';

const MOST_OPEN_REQUESTS = 10_000;

interface Served extends OpenRequest {
  exchange: Exchange;
}

/** The JSON-RPC side of a session: it hands each message to its era, and answers each request once. */
export class Conversation {
  private readonly open = new InFlight<Served>();
  private readonly legacy: LegacyEra;
  private readonly stateless: StatelessEra;

  constructor(readonly session: Session) {
    this.legacy = new LegacyEra(session, () => this.open.find(({ outlet }) => outlet.isOpen)?.outlet);
    this.stateless = new StatelessEra(session);
    session.ended.addEventListener('abort', () => this.close());
  }

  /** Takes the stream for what belongs to no request. */
  attach(outlet: Outlet): void {
    this.legacy.attach(outlet);
  }

  receive(message: AgentMessage | AgentMessage[], exchange: Exchange): void {
    if (Array.isArray(message)) {
      for (const [each, part] of splitBatch(message, exchange)) this.receive(each, part);
    } else if (message.kind === 'request') {
      void this.serve(message, exchange);
    } else if (message.kind === 'invalid') {
      exchange.finish(message.reply, 400);
    } else {
      if (message.kind === 'answer') this.legacy.questions.answered(message.id, message.answer);
      else this.notified(message.method, message.params);
      exchange.finish(null);
    }
  }

  private async serve({ kind, id, method, params }: AgentRequest, exchange: Exchange): Promise<void> {
    if (this.open.size >= MOST_OPEN_REQUESTS) {
      const message = say('gateway:tooManyRequests', { limit: MOST_OPEN_REQUESTS });
      exchange.finish(refusalText(CODE.refused, message, id));
      return;
    }
    const request = {
      kind,
      id,
      method,
      params,
      exchange,
      outlet: exchange.outlet,
      controller: new Aborter(),
    };
    const [era, respond] = isStateless(request) ? [this.stateless, toStateless] : [this.legacy, toLegacy];
    this.open.add(request);
    exchange.onHangUp(() => this.cancel(request, null));
    let answer: Answer;
    try {
      if (this.session.settling) await this.session.settling;
      request.controller.throwIfAborted();
      answer = await era.serve(request);
    } catch (error) {
      answer = this.explain(error);
    }
    if (!this.open.delete(request)) return;
    const { text, status } = respond(request, answer);
    exchange.finish(text, status);
  }

  private explain(error: unknown): Answer {
    const isAgentsFault = error instanceof TalariaError && ['invalid', 'not-found'].includes(error.code);
    const message = this.session.services.scrubber.scrub(messageOf(error));
    return errorAnswer(isAgentsFault ? CODE.invalidParams : CODE.internalError, message);
  }

  private notified(method: string, params: Payload): void {
    if (method === 'notifications/initialized') this.legacy.initialized();
    if (method === 'notifications/roots/list_changed') this.legacy.rootsChanged();
    if (method !== 'notifications/cancelled') return;
    const id = identifierIn(params, 'requestId');
    for (const request of this.open) if (request.id === id) this.cancel(request, null);
  }

  private cancel(request: Served, lastWords: string | null): void {
    if (!this.open.delete(request)) return;
    request.controller.abort();
    request.exchange.finish(lastWords);
  }

  private close(): void {
    for (const request of this.open) {
      // A client opens a subscription again if it just drops.
      const isListening = request.method === 'subscriptions/listen';
      this.cancel(
        request,
        isListening ? null : refusalText(CODE.refused, say('gateway:sessionEnded'), request.id),
      );
    }
    this.legacy.close();
    this.stateless.close();
  }
}
