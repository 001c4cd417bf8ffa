import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { runHost } from '../../support/host';
import { startKeyring } from '../../support/keyring';
import { MODEL_KEY, startProvider } from '../../support/model-provider';

async function start(config = '', keyringOptions = {}) {
  const keyring = await startKeyring(keyringOptions);
  onTestFinished(() => keyring.stop());
  const host = await runHost(config, keyring.env);
  const inKeyring = () =>
    keyring.secretTool('search', '--all', 'xdg:schema', 'org.freedesktop.Secret.Generic');
  return { ...host, inKeyring, model: async () => (await host.snapshot()).slices.model };
}

describe.runIf(process.platform === 'linux')('the model setting', () => {
  test.each(['openai', 'anthropic'])(
    'for %s is listed, tested and saved, with its key in the keychain alone',
    async (api) => {
      const provider = await startProvider();
      const { client, machine, host, snapshot, inKeyring } = await start();
      const draft = { api, baseUrl: `${provider.url}/`, model: 'large', key: ` ${MODEL_KEY}\n` };
      expect(await client.call('model.list', draft)).toEqual(['large', 'small']);
      await expect(client.call('model.test', { draft: { ...draft, key: 'a-mistyped-one' } })).rejects.toThrow(
        /refused the key.*provided: \[REDACTED\]/,
      );
      await client.call('model.save', draft);
      expect(await client.call('model.test', {})).toMatchObject({ model: 'large' });
      expect(await inKeyring()).toContain(MODEL_KEY);
      expect(JSON.stringify(await snapshot()) + readFileSync(join(machine.home, 'model.json'))).not.toContain(
        MODEL_KEY,
      );
      await host.stop();
      expect((await machine.json('ask', 'Hi')).text).toBe('Hello from the model');
    },
  );

  test('never sends a saved key to another base URL', async () => {
    const [own, other] = await Promise.all([startProvider(), startProvider({ key: '' })]);
    const { client, model, inKeyring } = await start();
    const setting = { api: 'openai', baseUrl: own.url, model: 'small' };
    await client.call('model.save', { ...setting, key: MODEL_KEY });
    await client.call('model.save', { ...setting, model: 'large' });
    await client.call('model.test', {});

    const moved = { ...setting, baseUrl: other.url };
    await client.call('model.list', moved);
    await client.call('model.test', { draft: moved });
    await client.call('model.save', moved);
    await client.call('model.test', {});
    expect(other.keys).toEqual([undefined, undefined, undefined]);
    expect(await model()).toMatchObject({ hasKey: false });
    expect(await inKeyring()).not.toContain(MODEL_KEY);
  });

  test('outranks Hermes’s block until it is removed, and with no keychain a key is refused, not written', async () => {
    const provider = await startProvider();
    const { client, model } = await start(stringify({ model: provider.block() }), { missing: true });
    const setting = { api: 'openai', baseUrl: provider.url, model: 'large' };
    await expect(client.call('model.save', { ...setting, key: MODEL_KEY })).rejects.toMatchObject({
      code: 'unavailable',
    });
    expect(await model()).toMatchObject({ source: 'config', model: 'small' });
    await client.call('model.save', setting);
    expect(await model()).toMatchObject({ source: 'settings', model: 'large' });
    await client.call('model.forget', {});
    expect(await model()).toMatchObject({ source: 'config', hasKey: true });
  });
});
