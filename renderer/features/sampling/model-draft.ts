import { keysOf } from '#shared/keys-of';
import { isApiKey, normalizeBaseUrl, PROVIDERS, type KeyChoice, type ModelApi } from '#shared/model';
import type { ModelSetting, ModelView } from '#shared/model';
import type { TextKey } from '../../stores/language';
import { splitNames } from './names';

export type Preset = keyof typeof PROVIDERS | 'other';

/** The model form as it is typed. */
export interface ModelDraft {
  api: ModelApi;
  baseUrl: string;
  model: string;
  otherModels: string;
  /** Empty keeps the saved key, `true` takes it to a new base URL, and `null` drops it. */
  key: string | true | null;
}

export function draftOf(view: ModelView): ModelDraft {
  if (view.source !== 'settings') return { ...PROVIDERS.openai, model: '', otherModels: '', key: '' };
  const { api, baseUrl, model, otherModels } = view;
  return { api, baseUrl, model, otherModels: otherModels.join(', '), key: '' };
}

export function presetOf({ api, baseUrl }: ModelDraft): Preset {
  if (api === 'anthropic') return 'anthropic';
  return (
    keysOf(PROVIDERS).find((name) => PROVIDERS[name].api === api && PROVIDERS[name].baseUrl === baseUrl) ??
    'other'
  );
}

/** A key typed for one provider is not carried over to the next. */
export function draftOfPreset(preset: Preset): ModelDraft {
  const provider = preset === 'other' ? ({ api: 'openai', baseUrl: '' } as const) : PROVIDERS[preset];
  return { ...provider, model: '', otherModels: '', key: '' };
}

export function mistakesOf({ baseUrl, key, model }: ModelDraft): Partial<Record<keyof ModelDraft, TextKey>> {
  return {
    ...(normalizeBaseUrl(baseUrl) === null && { baseUrl: 'model:mistake.baseUrl' }),
    ...(typeof key === 'string' && key.trim() && !isApiKey(key.trim()) && { key: 'model:mistake.key' }),
    ...(model.trim() === '' && { model: 'model:mistake.model' }),
  };
}

export function settingOf({ key, otherModels, ...rest }: ModelDraft): ModelSetting & { key: KeyChoice } {
  return {
    ...rest,
    otherModels: splitNames(otherModels),
    key: typeof key === 'string' && key.trim() === '' ? undefined : key,
  };
}
