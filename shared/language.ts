export const LANGUAGES = ['en', 'zh-CN'] as const;
export type Language = (typeof LANGUAGES)[number];

export const LANGUAGE_CHOICES = ['system', ...LANGUAGES] as const;

export function resolveLanguage(choice: (typeof LANGUAGE_CHOICES)[number], systemLocale: string): Language {
  if (choice !== 'system') return choice;
  return systemLocale.startsWith('zh') ? 'zh-CN' : 'en';
}
