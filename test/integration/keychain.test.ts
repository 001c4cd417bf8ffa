import { mkdtempSync, readFileSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createKeychain } from '#node/keychain/keychain';
import { FakeClock } from '../support/fake-clock';
import { startKeyring } from '../support/keyring';
import { descendantsOf, survivorsOf } from '../support/process-table';
import { startSmallHost } from '../support/small-host';

const newHome = () => mkdtempSync(join(tmpdir(), 'talaria-'));
const keytarProcesses = (parent = process.pid) =>
  descendantsOf(parent).filter(({ env }) => env.includes('ELECTRON_RUN_AS_NODE'));
const everyCall = (keychain) => [
  () => keychain.get('a'),
  () => keychain.list(''),
  () => keychain.set('a', 'new'),
  () => keychain.delete('a'),
];
const unavailable = (phrase) => ({ code: 'unavailable', phrase: { id: `keychain:${phrase}` } });

async function setUp({ clock, missing } = {}) {
  const keyring = await startKeyring({ missing });
  onTestFinished(keyring.stop);
  const open = (home) => createKeychain(home, { env: keyring.env, clock });
  const home = newHome();
  return { keyring, open, home, keychain: open(home) };
}

describe.runIf(process.platform === 'linux')('the keychain, on a real keyring', () => {
  test('values of any length outlive the instance that stored them', async () => {
    const { keychain, open, home } = await setUp();
    const values = { 'secret/empty': '', 'secret/文件': 'two\nlines', 'oauth/long': 'é文😀'.repeat(900) };
    await Promise.all(Object.entries(values).map(([account, value]) => keychain.set(account, value)));

    const later = open(home);
    for (const [account, value] of Object.entries(values)) expect(await later.get(account)).toBe(value);
    expect(await later.list('secret/')).toEqual(['secret/empty', 'secret/文件']);
    await later.delete('oauth/long');
    await later.delete('never stored');
    expect(await later.get('oauth/long')).toBeUndefined();
    await expect.poll(keytarProcesses).toEqual([]);
  });

  test('entries belong to one home, by whatever path it is reached', async () => {
    const { keychain, open, home } = await setUp();
    await keychain.set('a', 'mine');
    symlinkSync(home, `${home}-link`);
    expect(await open(`${home}-link`).get('a')).toBe('mine');
    expect(await open(newHome()).list('')).toEqual([]);
  });

  test('secret-tool finds a value', async () => {
    const { keychain, keyring } = await setUp();
    await keychain.set('secret/TOKEN', 'hunter22');
    expect(await keyring.secretTool('lookup', 'account', 'value/secret/TOKEN')).toBe('v1:hunter22');
  });

  test('a locked keyring is reported as locked, never as empty', async () => {
    const clock = new FakeClock();
    const { keychain, keyring } = await setUp({ clock });
    await keychain.set('a', 'old');
    await keyring.lock();
    for (const call of everyCall(keychain)) await expect(call()).rejects.toMatchObject(unavailable('locked'));
  });

  test('a missing keyring is reported with the next step', async () => {
    const { keychain } = await setUp({ missing: true });
    for (const call of everyCall(keychain))
      await expect(call()).rejects.toMatchObject(unavailable('missing'));
    const noBus = createKeychain(newHome(), {
      env: { DBUS_SESSION_BUS_ADDRESS: `unix:path=${newHome()}/none` },
    });
    await expect(noBus.get('a')).rejects.toThrow('Install libsecret');
  });

  test('a keyring that hangs fails all who wait at one deadline, and is used again once it answers', async () => {
    const clock = new FakeClock();
    const { keychain, keyring } = await setUp({ clock });
    await keychain.set('a', 'old');
    keyring.freeze();
    const outcomes = Promise.allSettled(everyCall(keychain).map((call) => call()));
    await clock.advance(20_000);
    expect(await outcomes).toMatchObject(Array(4).fill({ reason: unavailable('noAnswer') }));
    keyring.thaw();
    expect(await keychain.get('a')).toBe('old');
    await clock.advance(1000);
  });

  test('a call that hangs neither blocks the exit nor leaves a process', async () => {
    const { keyring } = await setUp();
    const host = await startSmallHost(keyring.env);
    keyring.freeze();
    void host.order('secret', 'a');
    const waiting = await vi.waitUntil(() => keytarProcesses(host.child.pid)[0], { timeout: 20_000 });
    await expect.poll(() => readFileSync(`/proc/${waiting.pid}/maps`, 'utf8')).toContain('keytar.node');
    void host.order('exit');
    expect(await host.exited).toEqual([0, null]);
    await expect.poll(() => survivorsOf([waiting])).toEqual([]);
  });
});
