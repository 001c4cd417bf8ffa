import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadConfig } from '#core/config/load';
import { chooseModel } from '#core/sampling/choose-model';
import { readModelBlock } from '#core/config/model-block';
import { ModelStore } from '#core/sampling/model/model-store';
import { Scrubber } from '#core/secrets/scrubber';
import { normalizeBaseUrl } from '#shared/model';

const setting = { model: 'gpt-4o-mini', otherModels: ['gpt-4o', 'vendor/Claude-Sonnet'] };
const choose = (policy, ...names) =>
  chooseModel(
    { model: null, allowed_models: [], ...policy },
    { modelPreferences: { hints: names.map((name) => ({ name })) } },
    setting,
  );

test.each([
  [{}, [], 'gpt-4o-mini'],
  [{}, ['unlisted', '', 'sonnet', 'gpt'], 'vendor/Claude-Sonnet'],
  [{}, ['gpt-4o'], 'gpt-4o'],
  [{}, ['costly-one'], 'gpt-4o-mini'],
  [{ model: 'pinned' }, ['sonnet'], 'pinned'],
  [{ allowed_models: ['haiku-4', 'gpt-4o-mini'] }, ['sonnet', 'haiku'], 'haiku-4'],
])('the entry %j and the hints %j choose %s', (policy, hints, model) => {
  expect(choose(policy, ...hints)).toBe(model);
});

test.each([{ model: 'pinned' }, {}])('a model outside allowed_models is refused (%j)', (policy) => {
  expect(() => choose({ ...policy, allowed_models: ['only'] })).toThrow(/not allowed.*only/);
});

test.each([
  ['http://localhost:11434', 'http://localhost:11434/v1'],
  [' HTTPS://Example.com:443/api/v1/ ', 'https://example.com/api/v1'],
  ['https://example.com/v1/chat/completions', 'https://example.com/v1'],
  ['localhost:11434', null],
  ['file:///v1', null],
  ['https://me:secret@example.com/v1', null],
  ['https://example.com/v1?key=secret', null],
])('the base URL %j reads as %s', (typed, url) => {
  expect(normalizeBaseUrl(typed)).toBe(url);
});

async function read(
  block,
  keys = 'OPENAI_API_KEY=oa\nOPENROUTER_API_KEY=or\nANTHROPIC_API_KEY=an\nMINE=mine\nDEEPSEEK_API_KEY=ds\nNOUS_API_KEY=no\nMINIMAX_API_KEY=mm\nGEMINI_API_KEY=ge',
  stored = {},
) {
  const path = join(mkdtempSync(join(tmpdir(), 'model-')), 'config.yaml');
  writeFileSync(path, `model: ${block}`);
  writeFileSync(join(path, '../.env'), keys);
  const sources = {
    env: {},
    userHome: '/',
    storedSecret: async (name) => stored[name],
    loginShellEnv: async () => ({}),
    gatewayEndpoints: () => [],
  };
  return readModelBlock((await loadConfig({ path, origin: 'flag' }, sources)).model);
}

test.each([
  ['{default: m, provider: openai}', 'openai', 'https://api.openai.com/v1', 'm', 'oa'],
  ['{default: a/m, provider: OpenRouter}', 'openai', 'https://openrouter.ai/api/v1', 'a/m', 'or'],
  ['{default: anthropic/m, provider: anthropic}', 'anthropic', 'https://api.anthropic.com/v1', 'm', 'an'],
  ['{default: m, provider: ollama, base_url: "http://box:1"}', 'openai', 'http://box:1/v1', 'm', null],
  ['{default: gpt-4o, base_url: "http://box/v1"}', 'openai', 'http://box/v1', 'gpt-4o', null],
  ['{default: m, base_url: "http://box/v1", api_key: "${MINE}"}', 'openai', 'http://box/v1', 'm', 'mine'],
  [
    '{default: m, provider: auto, base_url: "https://openrouter.ai/api/v1"}',
    'openai',
    'https://openrouter.ai/api/v1',
    'm',
    'or',
  ],
  ['{model: deepseek/M, provider: deepseek}', 'openai', 'https://api.deepseek.com/v1', 'm', 'ds'],
  [
    '{default: claude-x.1, provider: nous}',
    'openai',
    'https://inference-api.nousresearch.com/v1',
    'anthropic/claude-x.1',
    'no',
  ],
  [
    '{default: {model: openai/gpt-5.5, provider: openai-api}}',
    'responses',
    'https://api.openai.com/v1',
    'gpt-5.5',
    'oa',
  ],
  [
    '{default: claude-opus-4.6, provider: claude}',
    'anthropic',
    'https://api.anthropic.com/v1',
    'claude-opus-4-6',
    'an',
  ],
  ['{default: M2.7, provider: minimax}', 'anthropic', 'https://api.minimax.io/anthropic/v1', 'M2.7', 'mm'],
  [
    '{default: m, provider: google}',
    'openai',
    'https://generativelanguage.googleapis.com/v1beta/openai',
    'm',
    'ge',
  ],
  ['{default: m, provider: lmstudio}', 'openai', 'http://127.0.0.1:1234/v1', 'm', null],
  [
    '{default: m, provider: custom, base_url: "https://api.deepseek.com"}',
    'openai',
    'https://api.deepseek.com/v1',
    'm',
    'ds',
  ],
  ['{default: m, base_url: "http://api.deepseek.com"}', 'openai', 'http://api.deepseek.com/v1', 'm', null],
  [
    '{default: m, base_url: "https://api.deepseek.com.test"}',
    'openai',
    'https://api.deepseek.com.test/v1',
    'm',
    null,
  ],
  [
    '{default: m, base_url: "http://box/a", api_mode: anthropic_messages, key_env: MINE}',
    'anthropic',
    'http://box/a/v1',
    'm',
    'mine',
  ],
  [
    '{default: m, provider: custom, base_url: "http://box", api_mode: codex_responses}',
    'openai',
    'http://box/v1',
    'm',
    null,
  ],
  [
    '{provider: "custom:lab"}\nproviders: {lab: {api: "http://box", default_model: m, transport: responses}}',
    'responses',
    'http://box/v1',
    'm',
    null,
  ],
  [
    '{default: m, provider: my-lab}\ncustom_providers: [{name: My Lab, base_url: "http://box", key_env: MINE}]',
    'openai',
    'http://box/v1',
    'm',
    'mine',
  ],
  [
    '{default: m, provider: deepseek}\nproviders: {deepseek: {url: "http://box"}}',
    'openai',
    'http://box/v1',
    'm',
    null,
  ],
  [
    '{default: openai/m, provider: openai, base_url: "http://box"}',
    'openai',
    'http://box/v1',
    'openai/m',
    'oa',
  ],
  [
    '{default: m, provider: anthropic, base_url: "http://box/a/messages"}',
    'anthropic',
    'http://box/a',
    'm',
    'an',
  ],
  ['vendor/model', 'openai', 'https://openrouter.ai/api/v1', 'vendor/model', 'or'],
  ['claude-x', 'anthropic', 'https://api.anthropic.com/v1', 'claude-x', 'an'],
])('Hermes’s block %s', async (block, api, baseUrl, model, key) => {
  expect(await read(block)).toEqual({ api, baseUrl, model, key, otherModels: [] });
});

test.each([
  ['', /No model is set up/],
  ['llama3', /does not say where the model is/],
  ['{default: gpt-oss, api_key: not-for-openai}', /does not say where the model is/],
  ['{default: m, provider: openai}', /Add OPENAI_API_KEY/],
  ['{default: m, base_url: "http://box", api_key: "${GONE}"}', /variable GONE/],
  ['{default: m, provider: nous}', /Add NOUS_API_KEY/],
  ['{default: m, provider: openai-codex, base_url: "http://box"}', /sign-in of its own/],
  ['{default: m, base_url: "box"}', /must be an http\(s\) address/],
])('the block %j is no model, and says why', async (block, reason) => {
  expect((await read(block, '')).message).toMatch(reason);
});

test('a key may be in the keychain, and an address in the provider’s variable', async () => {
  const stored = { KEPT: 'named', XAI_API_KEY: 'usual' };
  const named = await read('{default: m, base_url: "http://box", api_key: "${KEPT}"}', '', stored);
  expect(named.key).toBe('named');
  const usual = await read('{default: m, provider: xai}', 'XAI_BASE_URL=http://relay', stored);
  expect(usual).toMatchObject({ baseUrl: 'http://relay/v1', key: 'usual' });
});

test('one provider’s key is not sent to another provider’s address', async () => {
  const block = '{default: m, provider: anthropic, base_url: "https://openrouter.ai/api/v1"}';
  expect((await read(block)).message).toMatch(/anthropic.*openrouter/);
  const withOwnKey = '{default: m, provider: openai, base_url: "https://openrouter.ai/api/v1", api_key: own}';
  expect(await read(withOwnKey)).toMatchObject({ baseUrl: 'https://openrouter.ai/api/v1', key: 'own' });
});

test('a secret in the path of the config’s address is used, and not shown', async () => {
  const scrubber = new Scrubber();
  scrubber.setSecrets('config', ['planted-value']);
  const block = () => ({ default: 'm', base_url: 'http://box/planted-value/v1' });
  const models = new ModelStore({ home: tmpdir(), scrubber, block });
  expect(models.view.baseUrl).toBe('http://box/[REDACTED]/v1');
  expect((await models.access()).baseUrl).toBe(block().base_url);
});
