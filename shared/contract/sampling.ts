import { z } from 'zod';
import { askEntrySchema, DEFAULT_ASK_ROUNDS, MOST_ASK_ROUNDS, type AskEvent, type AskSummary } from '../ask';
import { keyChoiceSchema, modelSettingSchema, providerSchema, type ModelTest } from '../model';
import type { Elicitation, FieldProblem } from '../questions';
import { noInput, nothing, typed, workplace } from './declare';

const question = z.object({ id: z.int() });

export const samplingMethods = {
  'model.save': { input: modelSettingSchema.extend({ key: keyChoiceSchema }), output: nothing },
  /** Deletes Talaria's own setting and its key, which leaves the config's `model` block in use. */
  'model.forget': { input: noInput, output: nothing },
  /** Sends one short request, to `draft` or else to the model in use. */
  'model.test': {
    input: z.object({ draft: modelSettingSchema.extend({ key: keyChoiceSchema }).optional() }),
    output: typed<ModelTest>(),
  },
  'model.list': { input: providerSchema.extend({ key: keyChoiceSchema }), output: typed<string[]>() },

  'questions.read': { input: question, output: typed<Elicitation>() },
  /** With any problem, nothing is sent and the question goes on waiting. */
  'questions.answer': {
    input: question.extend({
      action: z.enum(['accept', 'decline', 'cancel']),
      // As text, because parsing would round long integers.
      contentJson: z.string().default('{}'),
    }),
    output: typed<FieldProblem[]>(),
  },

  /** Answers `prompt`, calling tools as the model asks. `servers` narrows the tools that it is offered. */
  'ask.send': {
    input: workplace.extend({
      prompt: z.string().trim().min(1),
      history: z.array(askEntrySchema).default([]),
      servers: z.array(z.string()).optional(),
      rounds: z.int().min(1).max(MOST_ASK_ROUNDS).default(DEFAULT_ASK_ROUNDS),
    }),
    output: typed<AskSummary>(),
    progress: typed<AskEvent>(),
  },
};
