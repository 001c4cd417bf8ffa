import { z } from 'zod';
import type { Message } from './message';

export const MODEL_APIS = ['openai', 'anthropic', 'responses'] as const;
/** The format that a provider speaks. `openai` is chat completions, and `responses` OpenAI's newer API. */
export type ModelApi = (typeof MODEL_APIS)[number];

export const PROVIDERS = {
  openai: { api: 'openai', baseUrl: 'https://api.openai.com/v1' },
  anthropic: { api: 'anthropic', baseUrl: 'https://api.anthropic.com/v1' },
  openrouter: { api: 'openai', baseUrl: 'https://openrouter.ai/api/v1' },
  ollama: { api: 'openai', baseUrl: 'http://localhost:11434/v1' },
  lmstudio: { api: 'openai', baseUrl: 'http://localhost:1234/v1' },
} as const satisfies Record<string, { api: ModelApi; baseUrl: string }>;

/**
 * One spelling for each endpoint, since a key is filed under it. People paste the address of the method as
 * often as the base. `null` for anything but a plain http(s) address.
 */
export function normalizeBaseUrl(text: string): string | null {
  if (!URL.canParse(text)) return null;
  const { protocol, origin, pathname, username, password, search } = new URL(text);
  if (!/^https?:$/.test(protocol) || username || password || search) return null;
  return origin + (pathname.replace(/(\/chat\/completions|\/messages|\/responses)?\/*$/, '') || '/v1');
}

/** OpenAI's reasoning models, which take fewer parameters than its others. */
export const isOpenAiReasoner = (model: string): boolean => /^(o\d|gpt-[5-9]|codex)/.test(model);

export const isApiKey = (text: string): boolean => /^[!-~]+$/.test(text);

const modelName = z.string().trim().min(1).max(200);

export const providerSchema = z.object({
  api: z.enum(MODEL_APIS),
  baseUrl: z
    .string()
    .transform(normalizeBaseUrl)
    .pipe(z.string('Expected an http(s) address with no password and no query')),
});
export type Provider = z.infer<typeof providerSchema>;

export const modelSettingSchema = providerSchema.extend({
  model: modelName,
  /** Others that a server's hints may choose. */
  otherModels: z.array(modelName).max(100).default([]),
});
export type ModelSetting = z.infer<typeof modelSettingSchema>;

/**
 * A new key, `null` for none, or `true` for the saved key although the base URL has changed.
 * Left out, it is the key that was saved for the same base URL, if any.
 */
export const keyChoiceSchema = z
  .string()
  .trim()
  .refine(isApiKey, 'Expected printable ASCII with no spaces')
  .or(z.literal(true))
  .nullish();
export type KeyChoice = z.infer<typeof keyChoiceSchema>;

/** The model in use: Talaria's own setting, else the config's `model` block. */
export type ModelView =
  | ({ source: 'settings' | 'config'; hasKey: boolean } & ModelSetting)
  /** `isUnset`: none was chosen, as opposed to one that cannot be used. */
  | { source: 'none'; reason: Message; isUnset: boolean };

export interface ModelTest {
  /** As the provider names it. */
  model: string;
  ms: number;
}
