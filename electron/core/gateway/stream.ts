import type { Duplex } from 'node:stream';
import { LIMITS } from '#shared/limits';
import { say, type Message } from '#shared/message';
import { onOneLine } from '#core/base/spans';
import { idAtEitherEnd } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { readLines, writeLine } from '#core/protocol/lines';
import type { Conversation } from './conversation';
import { readMessages, refusalText, type AgentMessage } from './messages';
import { Backlog, isBackedUp, type Exchange, type Outlet } from './outlet';

type Receive = (message: AgentMessage | AgentMessage[], exchange: Exchange) => void;

function outletOf(stream: Duplex, backlog: Backlog): Outlet {
  return {
    get isOpen() {
      return stream.writable;
    },
    get isBackedUp() {
      return isBackedUp(stream);
    },
    onceDrained: (listener) => stream.once('drain', listener),
    send(text) {
      if (!stream.writable) return;
      // What has to wait does so as bytes, outside the heap.
      if (isBackedUp(stream)) stream.write(Buffer.from(`${onOneLine(text)}\n`));
      else writeLine(stream, text);
      backlog.count(stream);
    },
  };
}

/** Resolves when the agent's side has ended. */
function converse(stream: Duplex, outlet: Outlet, receive: Receive): Promise<void> {
  const exchange: Exchange = {
    outlet,
    finish(text) {
      if (text !== null) outlet.send(text);
    },
    // A pipe has no way to hang up on one request.
    onHangUp: () => undefined,
  };
  const reading = readLines(stream, LIMITS.messageBytes, {
    onLine(line) {
      if (line.trim() !== '') receive(readMessages(line), exchange);
    },
    onLongLine({ head, tail, ended }) {
      if (ended)
        outlet.send(refusalText(CODE.invalidRequest, say('gateway:tooLarge'), idAtEitherEnd({ head, tail })));
    },
  });
  stream.resume();
  return reading;
}

/** Carries one session as newline-delimited JSON. Either one ends with the other. */
export async function serveOverStream(stream: Duplex, conversation: Conversation): Promise<void> {
  const { session } = conversation;
  const outlet = outletOf(stream, session.backlog);
  conversation.attach(outlet);
  session.ended.addEventListener('abort', () => {
    if (outlet.isBackedUp) stream.destroy();
    else stream.end(() => stream.destroy());
  });
  await converse(stream, outlet, (message, exchange) => {
    if (!session.ended.aborted) conversation.receive(message, exchange);
  });
  session.end();
}

/** Answers every request with the reason, which an app shows where a closed pipe would tell it nothing. */
export async function refuseOverStream(stream: Duplex, reason: Message): Promise<void> {
  await converse(stream, outletOf(stream, new Backlog()), (messages, exchange) => {
    for (const message of [messages].flat())
      if (message.kind === 'request') exchange.finish(refusalText(CODE.refused, reason, message.id));
  });
  stream.end();
}
