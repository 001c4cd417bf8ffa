import type { ModelBlock } from '#shared/config';
import { say, type Message } from '#shared/message';
import { isApiKey, normalizeBaseUrl, PROVIDERS, type ModelSetting } from '#shared/model';
import { variablesIn } from './variables';

const KEYED_PROVIDERS = ['openrouter', 'anthropic', 'openai'] as const;
type KeyedProvider = (typeof KEYED_PROVIDERS)[number];

export const keyVariableOf = (provider: KeyedProvider): string => `${provider.toUpperCase()}_API_KEY`;

function vendorOf(model: string): KeyedProvider | undefined {
  if (model.includes('/')) return 'openrouter';
  if (model.startsWith('claude')) return 'anthropic';
  return /^(gpt|o\d)/.test(model) ? 'openai' : undefined;
}

const ownerOf = (baseUrl: string): KeyedProvider | undefined =>
  KEYED_PROVIDERS.find((name) => new URL(PROVIDERS[name].baseUrl).hostname === new URL(baseUrl).hostname);

/** The provider whose key a block takes from `.env`. One that is not named follows from the address or the model. */
export function keyedProviderOf(block: ModelBlock): KeyedProvider | undefined {
  const named = block.provider?.toLowerCase() ?? 'auto';
  const baseUrl = normalizeBaseUrl(block.base_url ?? '');
  if (named !== 'auto') {
    // Changing `provider` and leaving `base_url` must not hand one provider's key to another.
    const owner = (baseUrl && ownerOf(baseUrl)) ?? named;
    return KEYED_PROVIDERS.find((name) => name === named && name === owner);
  }
  // A name is no proof of whose key the block holds: `gpt-oss` is served by many.
  if (!block.base_url) return block.api_key ? undefined : vendorOf(block.default ?? '');
  return KEYED_PROVIDERS.find((name) => PROVIDERS[name].baseUrl === baseUrl);
}

/** What Hermes's `model` block comes to, or why it cannot be used. */
export function readModelBlock(block: ModelBlock | null): (ModelSetting & { key: string | null }) | Message {
  if (!block?.default) return say('sampling:model.none');
  const { default: model, provider, base_url, api_key } = block;
  const [unset] = [model, provider, base_url, api_key].flatMap((text) => variablesIn(text ?? ''));
  if (unset) return say('sampling:model.unsetVariable', { name: unset });

  const keyed = keyedProviderOf(block);
  const address = base_url || (keyed && PROVIDERS[keyed].baseUrl);
  if (!address) return say('sampling:model.noAddress');
  const baseUrl = normalizeBaseUrl(address);
  if (!baseUrl) return say('sampling:model.badAddress');
  const key = api_key?.trim() || null;
  if (key && !isApiKey(key)) return say('sampling:model.badKey');
  const owner = ownerOf(baseUrl);
  if (!key && provider && owner && !keyed && provider !== 'auto')
    return say('sampling:model.otherProvider', { provider, owner });
  if (!key && keyed && baseUrl === PROVIDERS[keyed].baseUrl)
    return say('sampling:model.noKey', { name: keyVariableOf(keyed) });

  const api = keyed ? PROVIDERS[keyed].api : 'openai';
  // Hermes writes models as OpenRouter names them, which their own vendors do not accept.
  const isVendor = keyed && keyed !== 'openrouter' && baseUrl === PROVIDERS[keyed].baseUrl;
  const name = isVendor && model.startsWith(`${keyed}/`) ? model.slice(keyed.length + 1) : model;
  return { api, baseUrl, model: name, otherModels: [], key };
}
