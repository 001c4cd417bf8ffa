import { isObject } from '#shared/json';
import { say } from '#shared/message';
import type { Elicitation } from '#shared/questions';
import type { Clock } from '#core/base/clock';
import { Payload } from '#core/base/payload';
import { withTimeLimit } from '#core/base/waiting';
import { digitsIn } from '#core/catalog/listing/long-integers';
import { errorAnswer, type Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { withFormDefaults } from './form-defaults';
import type { Question } from './question';
import type { QuestionDesk } from './question-desk';

export interface ElicitationServices {
  clock: Clock;
  /** `null` on a host with no panel. */
  desk: QuestionDesk | null;
}

const DECLINED: Answer = { result: Payload.of({ action: 'decline' }) };
/** MCP's word for a question that ended with no choice made. */
const UNANSWERED: Answer = { result: Payload.of({ action: 'cancel' }) };
const EXPIRED = new Error('The question was not answered in time');

/** An older agent announces no modes, and can answer forms. */
function answersMode(capability: unknown, mode: unknown): boolean {
  if (!isObject(capability)) return false;
  return mode === 'url' ? 'url' in capability : 'form' in capability || !('url' in capability);
}

function readElicitation(params: Payload): Elicitation | undefined {
  const { mode, message, url } = params.value;
  if (typeof message !== 'string') return undefined;
  if (mode === 'url') return typeof url === 'string' ? { mode, message, url } : undefined;
  const schema = (mode ?? 'form') === 'form' ? params.member('requestedSchema') : undefined;
  return schema && { mode: 'form', message, schema: schema.value, longIntegers: digitsIn(schema.text) };
}

/** Puts a server's question to the agent whose call caused it, else to the panel. With neither, declines. */
export async function elicit({ clock, desk }: ElicitationServices, question: Question): Promise<Answer> {
  const { server, agent, method, params } = question;
  const { enabled, timeout } = question.policy.elicitation;
  if (!enabled) return DECLINED;

  async function ask(signal: AbortSignal): Promise<Answer> {
    if (agent && answersMode(agent.capabilities.elicitation, params.value.mode))
      return withFormDefaults(params, await agent.ask(method, params, signal));
    if (!desk) return DECLINED;
    const elicitation = readElicitation(params);
    if (!elicitation) return errorAnswer(CODE.invalidParams, say('sampling:question.invalid').message);
    const expiresAt = clock.now() + timeout * 1000;
    return { result: await desk.ask({ server, expiresAt }, elicitation, signal) };
  }

  return withTimeLimit(clock, timeout, question.signal, EXPIRED, ask).catch((error: unknown) => {
    if (error === EXPIRED) return UNANSWERED;
    throw error;
  });
}
