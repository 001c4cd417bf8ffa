import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Elicitation, FieldProblem, WaitingQuestion } from '#shared/questions';
import { Emitter } from '#core/base/emitter';
import { Payload } from '#core/base/payload';
import { onAbort } from '#core/base/signal';
import { checkAnswer } from './check-answer';

/** More than a person would work through: a server that asks so much is in a loop. */
const MOST_PER_SERVER = 20;

interface Open {
  waiting: WaitingQuestion;
  elicitation: Elicitation;
  close: (result: Payload) => void;
}

/** The servers' questions that wait for the user. They are the host's, so closing the window loses none. */
export class QuestionDesk {
  readonly changed = new Emitter();
  private readonly open = new Map<number, Open>();
  private lastId = 0;

  /** Oldest first. */
  get waiting(): WaitingQuestion[] {
    return Array.from(this.open.values(), ({ waiting }) => waiting);
  }

  /** Resolves with the user's answer, as MCP words it. Aborting takes the question away. */
  ask(about: Omit<WaitingQuestion, 'id'>, elicitation: Elicitation, signal: AbortSignal): Promise<Payload> {
    if (this.waiting.filter(({ server }) => server === about.server).length >= MOST_PER_SERVER)
      throw new TalariaError('conflict', say('sampling:question.tooMany', { limit: MOST_PER_SERVER }));
    const id = ++this.lastId;
    return new Promise((resolve) => {
      const close = (result: Payload): void => {
        if (this.open.delete(id)) this.changed.emit();
        resolve(result);
      };
      this.open.set(id, { waiting: { id, ...about }, elicitation, close });
      this.changed.emit();
      onAbort(signal, () => close(Payload.of({ action: 'cancel' })));
    });
  }

  read(id: number): Elicitation {
    return this.get(id).elicitation;
  }

  answer(id: number, action: 'accept' | 'decline' | 'cancel', content: Payload): FieldProblem[] {
    const { elicitation, close } = this.get(id);
    const hasContent = action === 'accept' && elicitation.mode === 'form';
    const problems = hasContent ? checkAnswer(elicitation.schema, content.value) : [];
    if (problems.length === 0) close(Payload.of({ action }).with(hasContent ? { content } : {}));
    return problems;
  }

  private get(id: number): Open {
    const open = this.open.get(id);
    if (!open) throw new TalariaError('not-found', say('sampling:question.gone'));
    return open;
  }
}
