import { createInstance } from 'i18next';
import { host as english } from '#shared/locales/en/host';
import { host as chinese } from '#shared/locales/zh-CN/host';
import type { PhraseId, PhraseValues } from '#shared/message';
import type { Language } from '#shared/settings';

/** Looks a phrase up in the user's language. */
export type Words = (id: PhraseId, values?: PhraseValues) => string;

const catalogs = createInstance();
void catalogs.init({
  resources: { en: english, 'zh-CN': chinese },
  fallbackLng: 'en',
  initAsync: false,
  interpolation: { escapeValue: false },
});

export function wordsFor(language: Language): Words {
  return (id, values = {}) =>
    catalogs.t(id, {
      lng: language,
      replace: values,
      count: typeof values.count === 'number' ? values.count : undefined,
    });
}
