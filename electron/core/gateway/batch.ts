import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { CODE } from '#core/protocol/codes';
import { refusalText, type AgentMessage } from './messages';
import type { Exchange } from './outlet';

/** Gives each message of a batch an exchange of its own, and answers them together when all have finished. */
export function splitBatch(messages: AgentMessage[], whole: Exchange): [AgentMessage, Exchange][] {
  const answers: string[] = [];
  let length = 0;
  let unfinished = messages.length;

  function collect(message: AgentMessage, text: string): void {
    if (message.kind === 'request' && length + text.length > LIMITS.messageBytes) {
      answers.push(refusalText(CODE.refused, say('gateway:tooLarge'), message.id));
    } else {
      answers.push(text);
      length += text.length;
    }
  }

  return messages.map((message) => [
    message,
    {
      outlet: whole.outlet,
      onHangUp: (listener) => whole.onHangUp(listener),
      finish(text) {
        if (text !== null) collect(message, text);
        if (--unfinished === 0) whole.finish(answers.length > 0 ? `[${answers.join(',')}]` : null);
      },
    },
  ]);
}
