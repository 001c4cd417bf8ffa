import { messageOf, TalariaError } from '#shared/errors';
import { host as hostEn } from '#shared/locales/en/host';
import { panel as panelEn } from '#shared/locales/en/panel';
import { host as hostZh } from '#shared/locales/zh-CN/host';
import { panel as panelZh } from '#shared/locales/zh-CN/panel';
import { say, translator, type IdsOf, type Message, type Translate as TranslateAny } from '#shared/message';
import { resolveLanguage, type Language } from '#shared/language';
import { useHost } from './host';

export type TextKey = IdsOf<typeof panelEn>;

/** Translates a key of the panel's catalogs, or a sentence from the host. */
export type Translate = TranslateAny<TextKey>;

const translators: Record<Language, Translate> = {
  en: translator('en', { ...hostEn, ...panelEn }),
  'zh-CN': translator('zh-CN', { ...hostZh, ...panelZh }),
};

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
