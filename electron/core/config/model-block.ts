// Hermes's `model` block, from the file's tree to a model that can be asked.
import type { ModelBlock } from '#shared/config';
import { say, type Message } from '#shared/message';
import {
  isApiKey,
  isOpenAiReasoner,
  normalizeBaseUrl,
  type ModelApi,
  type ModelSetting,
} from '#shared/model';
import {
  apiAt,
  apiNamed,
  modelNameFor,
  needsHermesSignIn,
  providerNamed,
  providersAt,
  type ModelProvider,
} from './model-providers';
import { fieldAt, fieldsOf, textAt, type Tree } from './tree';
import { variablesIn } from './variables';

const firstText = (tree: Tree | undefined, ...keys: string[]): string | null =>
  keys.map((key) => textAt(tree, key)?.trim()).find(Boolean) ?? null;

function keyIn(tree: Tree | undefined, ...keys: string[]): string | null {
  const variable = firstText(tree, 'key_env', 'api_key_env');
  return variable ? `\${${variable}}` : firstText(tree, ...keys);
}

const addressIn = (entry: Tree): string | null => firstText(entry, 'api', 'url', 'base_url');

/** The user's own endpoint of this name, under `providers` or in the older `custom_providers` list. */
function ownEndpoint(root: Tree, provider: string): Tree | undefined {
  const slug = (name: string | null): string | undefined => name?.toLowerCase().replaceAll(' ', '-');
  const wanted = slug(provider.replace(/^custom:/i, ''));
  const listed = fieldAt(root, 'custom_providers')?.value;
  const entries = [
    ...fieldsOf(fieldAt(root, 'providers')?.value).map(([key, { value }]) => ({ key, entry: value })),
    ...(listed?.kind === 'list' ? listed.items.map((entry) => ({ key: null, entry })) : []),
  ];
  return entries.find(
    ({ key, entry }) => addressIn(entry) && [key, firstText(entry, 'name')].map(slug).includes(wanted),
  )?.entry;
}

/** The block as it is written, with `${VAR}` in place. */
export function parseModelBlock(root: Tree): ModelBlock | null {
  const model = fieldAt(root, 'model')?.value;
  if (!model || model.kind === 'list') return null;
  // `default` may itself pair a model with its provider.
  const pair = fieldAt(model, 'default')?.value;
  const named = firstText(model, 'default', 'model') ?? firstText(pair, 'model', 'default');
  const name = model.kind === 'text' ? model.text : named;
  const provider = firstText(model, 'provider') ?? firstText(pair, 'provider');
  const own = provider ? ownEndpoint(root, provider) : undefined;
  if (!own) {
    return {
      default: name,
      provider,
      base_url: firstText(model, 'base_url'),
      api_key: keyIn(model, 'api_key'),
      api_mode: firstText(model, 'api_mode'),
    };
  }
  return {
    default: name ?? firstText(own, 'default_model', 'model'),
    // It may have a known provider's name, whose key it must not be sent.
    provider: `custom:${provider ?? ''}`,
    base_url: addressIn(own),
    api_key: keyIn(own, 'api_key'),
    api_mode: firstText(own, 'api_mode', 'transport'),
  };
}

function vendorOf(model: string): string {
  if (model.includes('/')) return 'openrouter';
  if (model.startsWith('claude')) return 'anthropic';
  return /^(gpt|o\d)/.test(model) ? 'openai' : '';
}

/** The provider whose key a block takes. One that is not named follows from the address or the model. */
export function keyedProviderOf(block: ModelBlock): ModelProvider | undefined {
  const baseUrl = normalizeBaseUrl(block.base_url ?? '') ?? '';
  const owners = providersAt(baseUrl);
  const named = providerNamed(block.provider ?? '');
  // Changing `provider` and leaving `base_url` must not hand one provider's key to another.
  if (named) return owners.length === 0 || owners.includes(named) ? named : undefined;
  if (block.base_url) return baseUrl.startsWith('https:') ? owners[0] : undefined;
  // A name is no proof of whose key the block holds: `gpt-oss` is served by many.
  const isOpen = !block.api_key && (block.provider ?? 'auto').toLowerCase() === 'auto';
  return isOpen ? providerNamed(vendorOf(block.default ?? '')) : undefined;
}

function apiOf(
  { default: model, provider, api_mode }: ModelBlock,
  keyed: ModelProvider | undefined,
  baseUrl: string,
): ModelApi {
  if (keyed?.name === 'anthropic') return 'anthropic';
  const reasons = isOpenAiReasoner(model ?? '');
  const written = apiNamed(api_mode ?? '');
  // Hermes leaves this mode behind on a switch to a plain `custom` endpoint, and ignores it there.
  const isStale = written === 'responses' && provider?.toLowerCase() === 'custom' && !reasons;
  if (written && !isStale) return written;
  const isOpenAis = ['openai', 'azure-foundry'].includes(keyed?.name ?? '');
  return apiAt(baseUrl) ?? (isOpenAis && reasons ? 'responses' : 'openai');
}

/** Hermes's addresses are for its own clients: Anthropic's adds `/v1`, and Gemini's speaks Google's format. */
function endpointFor(api: ModelApi, baseUrl: string): string {
  if (api === 'anthropic') return baseUrl.endsWith('/v1') ? baseUrl : `${baseUrl}/v1`;
  return baseUrl === providerNamed('gemini')?.baseUrl ? `${baseUrl}/openai` : baseUrl;
}

function whyNoKey(
  provider: string | null,
  keyed: ModelProvider | undefined,
  baseUrl: string,
): Message | undefined {
  const [owner] = providersAt(baseUrl);
  if (owner && provider && providerNamed(provider) && !keyed)
    return say('sampling:model.otherProvider', { provider, owner: owner.name });
  // A proxy or a local server may need none.
  const [name] = owner && keyed ? keyed.keyVariables : [];
  return name ? say('sampling:model.noKey', { name }) : undefined;
}

/** What an expanded block comes to, or why it cannot be used. */
export function readModelBlock(block: ModelBlock | null): (ModelSetting & { key: string | null }) | Message {
  if (!block?.default) return say('sampling:model.none');
  const { default: written, provider, base_url, api_key } = block;
  const [unset] = [written, provider, base_url, api_key].flatMap((text) => variablesIn(text ?? ''));
  if (unset) return say('sampling:model.unsetVariable', { name: unset });
  const key = api_key?.trim() || null;
  if (key && !isApiKey(key)) return say('sampling:model.badKey');
  if (!key && provider && needsHermesSignIn(provider))
    return say('sampling:model.hermesSignIn', { provider });

  const keyed = keyedProviderOf(block);
  const address = base_url || keyed?.baseUrl;
  if (!address) return say('sampling:model.noAddress');
  const baseUrl = normalizeBaseUrl(address);
  if (!baseUrl) return say('sampling:model.badAddress');
  const refusal = key ? undefined : whyNoKey(provider, keyed, baseUrl);
  if (refusal) return refusal;

  // To an OpenAI-compatible proxy, `openai/` may say where to send the request.
  const isProxy = keyed?.name === 'openai' && providersAt(baseUrl).length === 0;
  const model = keyed && !isProxy ? modelNameFor(keyed, written) : written;
  const api = apiOf({ ...block, default: model }, keyed, baseUrl);
  return {
    api,
    baseUrl: address.endsWith('/messages') ? baseUrl : endpointFor(api, baseUrl),
    model,
    otherModels: [],
    key,
  };
}
