import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { LanguageModel } from 'ai';
import type { JsonObject } from '#shared/json';
import { PROVIDERS } from '#shared/model';
import type { Network } from '#core/base/network';
import type { Access } from './model-store';

// The library would print its warnings, partly on stdout, which belongs to the commands.
globalThis.AI_SDK_LOG_WARNINGS = false;

const REASONING_MODEL = /^(o\d|gpt-[5-9])/;

/** OpenAI has renamed the token limit, which most of its imitators do not know. Its reasoning models insist. */
function suitOpenAi({ baseUrl, model }: Access, body: JsonObject): JsonObject {
  const reasons = REASONING_MODEL.test(model);
  if (!reasons && baseUrl !== PROVIDERS.openai.baseUrl) return body;
  const { max_tokens, temperature, stop, ...rest } = body;
  return { ...rest, max_completion_tokens: max_tokens, ...(!reasons && { temperature, stop }) };
}

export interface ModelOptions {
  model: LanguageModel;
  maxRetries: 0;
  experimental_download: (wanted: unknown[]) => Promise<null[]>;
}

/** What every request starts from: one attempt, to this provider alone, over Talaria's own network. */
export function modelOptions(network: Network, access: Access): ModelOptions {
  const settings = {
    baseURL: access.baseUrl,
    // An empty key, unlike none, keeps the library from taking one from this process's environment.
    apiKey: access.key ?? '',
    fetch: (url: string | URL | Request, init?: RequestInit): Promise<Response> =>
      network.fetch(url instanceof Request ? url.url : url, init),
  };
  const provider =
    access.api === 'anthropic'
      ? createAnthropic(settings)
      : createOpenAICompatible({
          ...settings,
          name: 'provider',
          includeUsage: true,
          transformRequestBody: (body) => suitOpenAi(access, body),
        });
  return {
    // Given a name in place of a model, the library would call its maker's gateway.
    model: provider.languageModel(access.model),
    maxRetries: 0,
    experimental_download: (wanted) => Promise.resolve(wanted.map(() => null)),
  };
}
