// The providers that Hermes's `model.provider` can name, with the addresses and variables that Hermes has for them.
import { PROVIDERS, type ModelApi } from '#shared/model';

export interface ModelProvider {
  name: string;
  aliases: string[];
  baseUrl: string;
  /** Where its key is looked for, in order. */
  keyVariables: string[];
  /** Replaces `baseUrl`, unless the block has a `base_url`. */
  urlVariable: string | undefined;
}

/** Names, address, key variables, address variable. Several of a kind are separated by spaces. */
const ROWS: [string, string, string, string?][] = [
  ['openrouter', PROVIDERS.openrouter.baseUrl, 'OPENROUTER_API_KEY', 'OPENROUTER_BASE_URL'],
  ['openai openai-api', PROVIDERS.openai.baseUrl, 'OPENAI_API_KEY', 'OPENAI_BASE_URL'],
  ['anthropic claude claude-code', PROVIDERS.anthropic.baseUrl, 'ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL'],
  ['nous nous-portal nousresearch', 'https://inference-api.nousresearch.com/v1', 'NOUS_API_KEY'],
  ['deepseek', 'https://api.deepseek.com/v1', 'DEEPSEEK_API_KEY', 'DEEPSEEK_BASE_URL'],
  [
    'gemini google google-gemini google-ai-studio',
    'https://generativelanguage.googleapis.com/v1beta',
    'GOOGLE_API_KEY GEMINI_API_KEY',
    'GEMINI_BASE_URL',
  ],
  ['xai x-ai x.ai grok', 'https://api.x.ai/v1', 'XAI_API_KEY', 'XAI_BASE_URL'],
  [
    'zai glm z-ai z.ai zhipu',
    'https://api.z.ai/api/paas/v4',
    'GLM_API_KEY ZAI_API_KEY Z_AI_API_KEY',
    'GLM_BASE_URL',
  ],
  [
    'kimi-coding kimi kimi-for-coding moonshot',
    'https://api.moonshot.ai/v1',
    'KIMI_API_KEY KIMI_CODING_API_KEY',
    'KIMI_BASE_URL',
  ],
  ['kimi-coding-cn kimi-cn moonshot-cn', 'https://api.moonshot.cn/v1', 'KIMI_CN_API_KEY'],
  ['minimax', 'https://api.minimax.io/anthropic', 'MINIMAX_API_KEY', 'MINIMAX_BASE_URL'],
  [
    'minimax-cn minimax-china minimax_cn',
    'https://api.minimaxi.com/anthropic',
    'MINIMAX_CN_API_KEY',
    'MINIMAX_CN_BASE_URL',
  ],
  [
    'alibaba',
    'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
    'DASHSCOPE_API_KEY',
    'DASHSCOPE_BASE_URL',
  ],
  [
    'alibaba-coding-plan alibaba-coding alibaba_coding alibaba_coding_plan',
    'https://coding-intl.dashscope.aliyuncs.com/v1',
    'ALIBABA_CODING_PLAN_API_KEY DASHSCOPE_API_KEY',
    'ALIBABA_CODING_PLAN_BASE_URL',
  ],
  ['arcee arcee-ai arceeai', 'https://api.arcee.ai/api/v1', 'ARCEEAI_API_KEY', 'ARCEE_BASE_URL'],
  ['gmi gmi-cloud gmicloud', 'https://api.gmi-serving.com/v1', 'GMI_API_KEY', 'GMI_BASE_URL'],
  ['nvidia', 'https://integrate.api.nvidia.com/v1', 'NVIDIA_API_KEY', 'NVIDIA_BASE_URL'],
  [
    'ai-gateway aigateway vercel vercel-ai-gateway',
    'https://ai-gateway.vercel.sh/v1',
    'AI_GATEWAY_API_KEY',
    'AI_GATEWAY_BASE_URL',
  ],
  [
    'opencode-zen opencode zen',
    'https://opencode.ai/zen/v1',
    'OPENCODE_ZEN_API_KEY',
    'OPENCODE_ZEN_BASE_URL',
  ],
  ['opencode-go go', 'https://opencode.ai/zen/go/v1', 'OPENCODE_GO_API_KEY', 'OPENCODE_GO_BASE_URL'],
  ['opencode-free free opencode_free', 'https://opencode.ai/zen/v1', ''],
  ['kilocode', 'https://api.kilo.ai/api/gateway', 'KILOCODE_API_KEY', 'KILOCODE_BASE_URL'],
  [
    'huggingface hf hugging-face huggingface-hub',
    'https://router.huggingface.co/v1',
    'HF_TOKEN',
    'HF_BASE_URL',
  ],
  ['xiaomi mimo xiaomi-mimo', 'https://api.xiaomimimo.com/v1', 'XIAOMI_API_KEY', 'XIAOMI_BASE_URL'],
  [
    'tencent-tokenhub tencent tokenhub tencent-cloud tencentmaas',
    'https://tokenhub.tencentmaas.com/v1',
    'TOKENHUB_API_KEY',
    'TOKENHUB_BASE_URL',
  ],
  [
    'tencent-tokenplan tokenplan tencent-lkeap',
    'https://api.lkeap.cloud.tencent.com/plan/anthropic',
    'TOKENPLAN_API_KEY',
    'TOKENPLAN_BASE_URL',
  ],
  ['ollama-cloud', 'https://ollama.com/v1', 'OLLAMA_API_KEY', 'OLLAMA_BASE_URL'],
  ['lmstudio', 'http://127.0.0.1:1234/v1', 'LM_API_KEY', 'LM_BASE_URL'],
  // These take their address from the block.
  ['stepfun step stepfun-coding-plan', '', 'STEPFUN_API_KEY', 'STEPFUN_BASE_URL'],
  ['actual actual-computer actualcomputer aci', '', 'ACTUAL_API_KEY', 'ACTUAL_BASE_URL'],
  ['azure-foundry', '', 'AZURE_FOUNDRY_API_KEY', 'AZURE_FOUNDRY_BASE_URL'],
];

const wordsIn = (text: string): string[] => text.match(/\S+/g) ?? [];

const MODEL_PROVIDERS = ROWS.map(([names, baseUrl, keys, urlVariable]): ModelProvider => {
  const [name = '', ...aliases] = wordsIn(names);
  return { name, aliases, baseUrl, keyVariables: wordsIn(keys), urlVariable };
});

export const providerNamed = (name: string): ModelProvider | undefined =>
  MODEL_PROVIDERS.find((provider) => [provider.name, ...provider.aliases].includes(name.toLowerCase()));

/** The providers whose own https host this address is on. The one whose very address it is comes first. */
export function providersAt(baseUrl: string): ModelProvider[] {
  const host = URL.parse(baseUrl)?.host;
  return MODEL_PROVIDERS.filter((provider) => provider.baseUrl.startsWith(`https://${host ?? ''}/`)).sort(
    (one, other) => Number(other.baseUrl === baseUrl) - Number(one.baseUrl === baseUrl),
  );
}

/** Hermes reaches these with a sign-in of its own or a cloud's SDK, which Talaria does not share. */
export const needsHermesSignIn = (name: string): boolean =>
  /-oauth$|^(openai-(codex|chatgpt)|(github-)?copilot(-acp)?|github|qwen-(portal|cli)|(aws-|amazon-)?bedrock|aws|vertex)$/i.test(
    name,
  );

const API_MODES: [ModelApi, RegExp][] = [
  ['openai', /^(openai([_-]chat)?|chat[_-]?completions)$/i],
  ['responses', /^((codex|openai)[_-])?responses$/i],
  ['anthropic', /^(anthropic([_-]messages)?|messages)$/i],
];

/** Like Hermes, takes an `api_mode` that it does not know for none. */
export const apiNamed = (mode: string): ModelApi | undefined =>
  API_MODES.find(([, spellings]) => spellings.test(mode))?.[0];

/** The format that an address gives away. */
export function apiAt(baseUrl: string): ModelApi | undefined {
  const { hostname, pathname } = new URL(baseUrl);
  if (hostname === 'api.x.ai') return 'responses';
  const isKimiCode = hostname === 'api.kimi.com' && pathname.startsWith('/coding');
  const isAnthropic = hostname === 'api.anthropic.com' || /\/anthropic(\/v1)?$/.test(pathname);
  return isAnthropic || isKimiCode ? 'anthropic' : undefined;
}

/** These want `vendor/model`, and Hermes adds the vendor where the name's start gives it away. */
const AGGREGATORS = ['openrouter', 'nous', 'ai-gateway', 'kilocode'];
const VENDORS = Object.entries({
  anthropic: /^claude/,
  openai: /^(gpt|o[134])/,
  google: /^(gemini|gemma)/,
  deepseek: /^deepseek/,
  'z-ai': /^glm/,
  moonshotai: /^kimi/,
  minimax: /^minimax/,
  'x-ai': /^grok/,
  qwen: /^qwen/,
  xiaomi: /^mimo/,
  nvidia: /^nemotron/,
  'meta-llama': /^llama/,
  stepfun: /^step/,
  'arcee-ai': /^trinity/,
});

/** People write a model as OpenRouter names it or as its maker does. This is the name that `provider` takes. */
export function modelNameFor(provider: ModelProvider, model: string): string {
  if (AGGREGATORS.includes(provider.name)) {
    const vendor = VENDORS.find(([, start]) => start.test(model.toLowerCase()))?.[0];
    return vendor && !model.includes('/') ? `${vendor}/${model}` : model;
  }
  const [, prefix = '', rest = model] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  // NVIDIA's own models have the prefix as part of their name.
  const bare = providerNamed(prefix) === provider && provider.name !== 'nvidia' ? rest : model;
  if (provider.name === 'anthropic' && bare.startsWith('claude')) return bare.replaceAll('.', '-');
  return ['deepseek', 'xiaomi'].includes(provider.name) ? bare.toLowerCase() : bare;
}
