import { z } from 'zod';

export const LANGUAGES = ['en', 'zh-CN'] as const;
export type Language = (typeof LANGUAGES)[number];

export const settingsSchema = z.object({
  configPath: z.string().min(1).nullable(),
  port: z.int().min(0).max(65_535),
  theme: z.enum(['system', 'light', 'dark']),
  language: z.enum(['system', ...LANGUAGES]),
});

export type Settings = z.infer<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = {
  configPath: null,
  port: 7411,
  theme: 'system',
  language: 'system',
};

export function resolveLanguage(choice: Settings['language'], systemLocale: string): Language {
  if (choice !== 'system') return choice;
  return systemLocale.startsWith('zh') ? 'zh-CN' : 'en';
}
