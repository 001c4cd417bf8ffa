import { z } from 'zod';
import { TOKEN_STORES } from './auth';

export const LANGUAGES = ['en', 'zh-CN'] as const;
export type Language = (typeof LANGUAGES)[number];

export const settingsSchema = z.object({
  configPath: z.string().min(1).nullable(),
  port: z.int().min(0).max(65_535),
  tokenStore: z.enum(TOKEN_STORES),
  /** Whether history keeps each call's arguments and result. */
  keepPayloads: z.boolean(),
  startAtLogin: z.boolean(),
  theme: z.enum(['system', 'light', 'dark']),
  language: z.enum(['system', ...LANGUAGES]),
});

export type Settings = z.infer<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = {
  configPath: null,
  port: 7411,
  keepPayloads: false,
  tokenStore: 'keychain',
  startAtLogin: false,
  theme: 'system',
  language: 'system',
};

export function resolveLanguage(choice: Settings['language'], systemLocale: string): Language {
  if (choice !== 'system') return choice;
  return systemLocale.startsWith('zh') ? 'zh-CN' : 'en';
}
