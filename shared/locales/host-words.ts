import { translator, type Translate } from '../message';
import type { Language } from '../language';
import { host as english } from './en/host';
import { host as chinese } from './zh-CN/host';

/** The host's sentences in each language, for what it shows outside the window. */
export const HOST_WORDS: Record<Language, Translate> = {
  en: translator('en', english),
  'zh-CN': translator('zh-CN', chinese),
};
