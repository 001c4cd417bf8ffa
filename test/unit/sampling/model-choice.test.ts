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
  keys = 'OPENAI_API_KEY=oa\nOPENROUTER_API_KEY=or\nANTHROPIC_API_KEY=an\nMINE=mine',
) {
  const path = join(mkdtempSync(join(tmpdir(), 'model-')), 'config.yaml');
  writeFileSync(path, `model: ${block}`);
  writeFileSync(join(path, '../.env'), keys);
  return readModelBlock((await loadConfig({ path, origin: 'flag' }, { env: {}, userHome: '/' })).model);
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
  ['{default: m, base_url: "box"}', /must be an http\(s\) address/],
])('the block %j is no model, and says why', async (block, reason) => {
  expect((await read(block, '')).message).toMatch(reason);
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
