// What needs a clock that can be moved, or a keychain that fails at a chosen moment.
import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { failureOf } from '../../support/connect';
import { authWithKeychain } from '../../support/keychain-auth';
import { openHost, protectedSetup } from '../../support/signing-in';

const HOUR = 3_600_000;

async function setup(options) {
  const parts = await protectedSetup();
  return { ...parts, ...authWithKeychain(parts.machine, parts.server.entry, options) };
}

it('gives up a sign-in after 300 s, and frees its port', async () => {
  const { clock, auth, config, begin } = await setup();
  const { invitation, outcome } = begin();
  const { url, deadline } = await invitation;
  expect(deadline).toBe(clock.now() + 300_000);
  await clock.advance(299_999);
  expect(auth.view('notes', config).signIn.step).toBe('waiting');
  await clock.advance(1);
  expect(await outcome).toMatchObject({
    cause: 'sign-in-timeout',
    summary: { message: expect.stringContaining('300 s') },
  });
  await expect(fetch(new URL(url).searchParams.get('redirect_uri'))).rejects.toThrow();
});

it('refreshes a token that expired while the machine slept', async () => {
  const { provider, clock, signIn, token } = await setup();
  await signIn();
  clock.suspend(HOUR);
  expect(await token()).toBe(provider.issued[1].access_token);
});

it('does not hold calls up for a provider that hangs, and gives up on it after 30 s', async () => {
  const { provider, clock, signIn, token } = await setup();
  await signIn();
  let requests = 0;
  provider.intercept = () => new Promise(() => requests++);
  clock.suspend(HOUR - 60_000);
  const early = token();
  await expect.poll(() => requests).toBe(1);
  await clock.advance(2000);
  expect(await early).toBe(provider.issued[0].access_token);

  clock.suspend(60_000);
  const late = failureOf(token());
  await clock.advance(28_000);
  expect(await late).toMatchObject({ cause: 'auth-server-unreachable' });
});

it('spends no refresh token while the keychain is locked', async () => {
  const { provider, clock, keychain, signIn, token } = await setup();
  await signIn();
  clock.suspend(HOUR);
  keychain.isLocked = true;
  expect(await failureOf(token())).toMatchObject({ cause: 'keychain-unavailable' });
  expect(provider.refreshes()).toBe(0);
  keychain.isLocked = false;
  expect(await token()).toBe(provider.issued[1].access_token);
});

it('keeps a rotated token that the keychain refused, and stores it later', async () => {
  const { provider, clock, keychain, signIn, token } = await setup();
  await signIn();
  provider.intercept = (_context, next) => next().then(() => (keychain.isLocked = true));
  clock.suspend(HOUR);
  expect(await token()).toBe(provider.issued[1].access_token);
  expect(keychain.text()).not.toContain(provider.issued[1].refresh_token);
  keychain.isLocked = false;
  await token();
  await expect.poll(keychain.text).toContain(provider.issued[1].refresh_token);
});

it.each([true, false])(
  'offers to move Hermes’s tokens only once Hermes is connected (%s)',
  async (isHermesConnected) => {
    const { provider, machine, tokenFile, auth, config, token } = await setup({ isHermesConnected });
    const hermes = await openHost(machine);
    await hermes.signIn();
    await hermes.stop();
    expect(await token()).toBeUndefined();
    expect(auth.view('notes', config).canMoveFromHermes).toBe(isHermesConnected);
    if (!isHermesConnected) return expect(auth.moveFromHermes('notes', config)).rejects.toThrow('no sign-in');

    await auth.moveFromHermes('notes', config);
    expect(readdirSync(dirname(tokenFile()))).toEqual([]);
    expect(await token()).toBe(provider.issued[0].access_token);
  },
);

describe('the tokens of a server that left the config', () => {
  const DAY = 24 * HOUR;

  async function removed() {
    const parts = await setup({ resident: true });
    await parts.signIn();
    /** The config as it is after `days`. `forget` takes its turn after the sweep. */
    const configure = async (days, servers) => {
      parts.clock.suspend(days * DAY);
      parts.auth.keepOnly(servers);
      await parts.auth.forget('no such server', []);
    };
    await configure(0, []);
    return { ...parts, configure };
  }

  it('stay for an undo, which starts their 30 days anew', async () => {
    const { provider, keychain, config, configure } = await removed();
    await configure(29, []);
    await configure(20, [['notes', config]]);
    await configure(0, []);
    await configure(29, []);
    expect(keychain.text()).toContain(provider.issued[0].refresh_token);
  });

  it('are deleted after 30 days, or as soon after as the keychain is unlocked', async () => {
    const { keychain, config, configure } = await removed();
    keychain.isLocked = true;
    await configure(30, [['renamed', config]]);
    keychain.isLocked = false;
    expect(keychain.text()).not.toBe('');
    await configure(0, [['renamed', config]]);
    expect(keychain.text()).toBe('');
  });

  it('can be deleted at once, by its whole name', async () => {
    const { auth, keychain } = await removed();
    expect([await auth.forget('note', []), await auth.forget('notes', []), keychain.text()]).toEqual([
      false,
      true,
      '',
    ]);
  });
});
