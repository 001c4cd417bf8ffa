import { createInstance } from 'i18next';
import { messageOf, TalariaError } from '#shared/errors';
import { host as hostEn } from '#shared/locales/en/host';
import { panel as panelEn } from '#shared/locales/en/panel';
import { host as hostZh } from '#shared/locales/zh-CN/host';
import { panel as panelZh } from '#shared/locales/zh-CN/panel';
import { say, type Message, type PhraseValues } from '#shared/message';
import { resolveLanguage, type Language } from '#shared/settings';
import { useHost } from './host';

type Singular<Key extends string> = Key extends `${infer Stem}_${'one' | 'other'}` ? Stem : Key;
type Paths<Tree> = {
  [Key in keyof Tree & string]: Tree[Key] extends string ? Singular<Key> : `${Key}.${Paths<Tree[Key]>}`;
}[keyof Tree & string];

export type TextKey = {
  [Space in keyof typeof panelEn]: `${Space}:${Paths<(typeof panelEn)[Space]>}`;
}[keyof typeof panelEn];

/** Translates a key of the panel's catalogs, or a sentence from the host. A `count` picks the plural. */
export type Translate = (text: TextKey | Message, values?: PhraseValues) => string;

const catalogs = createInstance();
void catalogs.init({
  resources: { en: { ...hostEn, ...panelEn }, 'zh-CN': { ...hostZh, ...panelZh } },
  fallbackLng: 'en',
  initAsync: false,
  // React escapes what it renders.
  interpolation: { escapeValue: false },
});

function translator(lng: Language): Translate {
  return (text, given = {}) => {
    const { id, values } = typeof text === 'string' ? { id: text, values: given } : text.phrase;
    const count = typeof values.count === 'number' ? values.count : undefined;
    return catalogs.t(id, { lng, replace: values, count });
  };
}

const translators: Record<Language, Translate> = { en: translator('en'), 'zh-CN': translator('zh-CN') };

export function useLanguage(): Language {
  return useHost(({ snapshot }) =>
    resolveLanguage(snapshot?.slices.settings.language ?? 'system', navigator.language),
  );
}

export function useT(): Translate {
  return translators[useLanguage()];
}

/** Anything thrown, as a sentence that `t` takes. */
export function sentenceOf(error: unknown): Message {
  return error instanceof TalariaError ? error : say('errors:internal', { reason: messageOf(error) });
}
