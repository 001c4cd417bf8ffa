import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { wrapLanguageModel, type LanguageModelMiddleware } from 'ai';
import type { JsonObject } from '#shared/json';
import { isOpenAiReasoner, PROVIDERS } from '#shared/model';
import type { Network } from '#core/base/network';
import type { ModelAccess } from './model-store';

// The library would print its warnings, partly on stdout, which belongs to the commands.
globalThis.AI_SDK_LOG_WARNINGS = false;

type LanguageModel = ReturnType<typeof wrapLanguageModel>;

const OPENAI_ADDRESS = /^https:\/\/(\w+\.)?api\.openai\.com\//;
const FEWEST_RESPONSE_TOKENS = 16;

/** OpenAI has renamed the token limit, which most of its imitators do not know. Its reasoning models insist. */
function suitOpenAi({ baseUrl, model }: ModelAccess, body: JsonObject): JsonObject {
  const reasons = isOpenAiReasoner(model);
  if (!reasons && baseUrl !== PROVIDERS.openai.baseUrl) return body;
  const { max_tokens, temperature, stop, ...rest } = body;
  return { ...rest, max_completion_tokens: max_tokens, ...(!reasons && { temperature, stop }) };
}

/** OpenAI's newest models take tools only there. Its older ones stay with chat completions, which has stop sequences. */
const usesResponses = ({ api, baseUrl, model }: ModelAccess): boolean =>
  api === 'responses' || (api === 'openai' && OPENAI_ADDRESS.test(baseUrl) && isOpenAiReasoner(model));

/** Unless told otherwise, the Responses API stores the conversation and makes every parameter of a tool required. */
const suitResponses: LanguageModelMiddleware = {
  specificationVersion: 'v3',
  transformParams: ({ params }) =>
    Promise.resolve({
      ...params,
      providerOptions: { openai: { store: false } },
      tools: params.tools?.map((tool) => (tool.type === 'function' ? { ...tool, strict: false } : tool)),
      maxOutputTokens: params.maxOutputTokens && Math.max(params.maxOutputTokens, FEWEST_RESPONSE_TOKENS),
    }),
};

/** Never a name in place of a model: given one, the library would call its maker's gateway. */
function languageModel(network: Network, access: ModelAccess): LanguageModel {
  const settings = {
    baseURL: access.baseUrl,
    // An empty key, unlike none, keeps the library from taking one from this process's environment.
    apiKey: access.key ?? '',
    fetch: (url: string | URL | Request, init?: RequestInit): Promise<Response> =>
      network.fetch(url instanceof Request ? url.url : url, init),
  };
  if (access.api === 'anthropic') return createAnthropic(settings).languageModel(access.model);
  if (usesResponses(access))
    return wrapLanguageModel({
      model: createOpenAI(settings).responses(access.model),
      middleware: suitResponses,
    });
  return createOpenAICompatible({
    ...settings,
    name: 'provider',
    includeUsage: true,
    transformRequestBody: (body) => suitOpenAi(access, body),
  }).languageModel(access.model);
}

export interface ModelOptions {
  model: LanguageModel;
  maxRetries: 0;
  experimental_download: (wanted: unknown[]) => Promise<null[]>;
}

/** What every request starts from: one attempt, to this provider alone, over Talaria's own network. */
export function modelOptions(network: Network, access: ModelAccess): ModelOptions {
  return {
    model: languageModel(network, access),
    maxRetries: 0,
    experimental_download: (wanted) => Promise.resolve(wanted.map(() => null)),
  };
}
