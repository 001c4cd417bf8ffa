import {
  generateText,
  jsonSchema,
  wrapLanguageModel,
  type FinishReason,
  type StepResult,
  type ToolSet,
} from 'ai';
import { TalariaError } from '#shared/errors';
import { isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import { repairSchema } from '#core/catalog/schemas/repair';
import { Payload } from '#core/base/payload';
import type { Network } from '#core/base/network';
import { errorAnswer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { estimateTokens } from './estimate';
import { modelOptions } from './model/language-model';
import type { ModelStore } from './model/model-store';
import { providerError } from './model/provider-error';
import { StandIns } from './model/stand-ins';
import { readRequest, type SamplingRequest } from './request';
import type { Responder } from './responder';
import { toMessages, toolAlias } from './to-messages';

type Generated = Pick<
  StepResult<ToolSet>,
  'text' | 'toolCalls' | 'finishReason' | 'rawFinishReason' | 'response'
>;

const STOP_REASONS: Partial<Record<FinishReason, string>> = {
  stop: 'endTurn',
  length: 'maxTokens',
  'content-filter': 'refusal',
};

function stopReasonOf({ toolCalls, finishReason, rawFinishReason }: Generated): string {
  // Some OpenAI-compatible servers say "stop" after a tool call.
  if (toolCalls.length > 0) return 'toolUse';
  if (rawFinishReason === 'stop_sequence') return 'stopSequence';
  return STOP_REASONS[finishReason] ?? rawFinishReason ?? 'endTurn';
}

function toToolUse(call: Generated['toolCalls'][number], { tools }: SamplingRequest): JsonObject {
  const name = tools?.find((tool) => toolAlias(tool.name) === call.toolName)?.name;
  if (name === undefined)
    throw new TalariaError('failed', say('sampling:unknownTool', { tool: call.toolName }));
  if (call.invalid || !isObject(call.input))
    throw new TalariaError('failed', say('sampling:badArguments', { tool: name }));
  return { type: 'tool_use', id: call.toolCallId, name, input: call.input };
}

function toResult(generated: Generated, request: SamplingRequest): JsonObject {
  const { text, toolCalls, finishReason, response } = generated;
  const uses = toolCalls.map((call) => toToolUse(call, request));
  const said = text.trim() === '' ? [] : [{ type: 'text', text }];
  if (said.length + uses.length === 0)
    throw new TalariaError(
      'failed',
      say(finishReason === 'length' ? 'sampling:outOfTokens' : 'sampling:emptyAnswer'),
    );
  // Protocol versions without tools know only a single block.
  const content = uses.length > 0 ? [...said, ...uses] : said[0];
  const stopReason = stopReasonOf(generated);
  return { role: 'assistant', model: response.modelId, content, stopReason };
}

function toTools({ tools }: SamplingRequest): ToolSet {
  return Object.fromEntries(
    (tools ?? []).map(({ name, description, inputSchema }) => [
      toolAlias(name),
      { description: description ?? undefined, inputSchema: jsonSchema(repairSchema(inputSchema)) },
    ]),
  );
}

/** Puts a request to the user's model, once and without streaming. */
export function modelResponder(
  network: Network,
  models: ModelStore,
  model: string,
  params: Payload,
): Responder {
  const standIns = new StandIns();
  const request = readRequest(Payload.parse(standIns.hide(params.text)).value);
  const prompt = {
    system: request.systemPrompt || undefined,
    messages: toMessages(request),
    tools: toTools(request),
    toolChoice: request.toolChoice?.mode ?? undefined,
    temperature: request.temperature ?? undefined,
    stopSequences: request.stopSequences?.length ? request.stopSequences : undefined,
  };
  return {
    via: 'model',
    model,
    async complete({ maxTokens, inputTokens }, abortSignal) {
      const access = { ...(await models.access()), model };
      let tokens = 0;
      try {
        const options = modelOptions(standIns.over(network), access);
        const generated = await generateText({
          ...options,
          ...prompt,
          model: wrapLanguageModel({ model: options.model, middleware: standIns.middleware }),
          maxOutputTokens: maxTokens,
          abortSignal,
        });
        tokens = generated.usage.totalTokens || inputTokens + estimateTokens(generated.content);
        const result = Payload.parse(standIns.reveal(JSON.stringify(toResult(generated, request))));
        return { answer: { result }, tokens };
      } catch (error) {
        const problem = providerError(access, error);
        return { answer: errorAnswer(CODE.internalError, problem.message), tokens, problem };
      }
    },
  };
}
