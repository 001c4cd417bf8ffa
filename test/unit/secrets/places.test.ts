import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { orNoKeychain } from '#core/editing/outcomes';
import { SecretPlaces } from '#core/editing/secrets/secret-places';
import { StoredSecrets } from '#core/secrets/stored-secrets';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { FakeClock } from '../../support/fake-clock';

const locked = () =>
  Promise.reject(new TalariaError('unavailable', say('keychain:locked'), { about: 'keychain' }));

test('both .env files count as places once Hermes is connected', async () => {
  const home = mkdtempSync(join(tmpdir(), 'home-'));
  mkdirSync(join(home, 'hermes'));
  writeFileSync(join(home, '.env'), 'OWN=a');
  writeFileSync(join(home, 'hermes', '.env'), 'THEIRS=b');
  const location = { path: join(home, 'config.yaml'), takenFrom: join(home, 'hermes', 'config.yaml') };
  const sources = { env: {}, loginShellEnv: async () => ({}) };
  const places = new SecretPlaces(location, 'keychain', new StoredSecrets({}, home), sources);
  expect([await places.sourceOf('OWN'), await places.sourceOf('THEIRS')]).toEqual(['env-file', 'env-file']);
});

test('a keychain that was locked is asked again as soon as the user says so', async () => {
  const home = mkdtempSync(join(tmpdir(), 'home-'));
  const keychain = { set: async () => undefined, get: locked };
  await new StoredSecrets(keychain, home, new FakeClock()).set('A', 'value');
  const secrets = new StoredSecrets(keychain, home, new FakeClock());
  await expect(secrets.get('A')).rejects.toThrow('locked');
  keychain.get = async () => 'value';
  await expect(secrets.get('A')).rejects.toThrow('locked');
  secrets.forgetFailures();
  expect(await secrets.get('A')).toBe('value');
});

test('a locked config is not taken for a missing keychain', async () => {
  expect(await orNoKeychain(locked())).toMatchObject({ kind: 'no-keychain' });
  const busy = new TalariaError('unavailable', say('editing:locked', { path: 'config.yaml' }));
  await expect(orNoKeychain(Promise.reject(busy))).rejects.toBe(busy);
});
