import { describe, expect, it } from 'vitest';
import { hostAt, startBentProvider } from '../../support/bent-provider';
import { createMachine } from '../../support/cli';
import { filesHolding } from '../../support/files-holding';
import { authWithKeychain } from '../../support/keychain-auth';
import { openHost, protectedSetup } from '../../support/signing-in';

it('signs in with a code, renews, and never starts or opens a browser by itself', async () => {
  const { provider, server, machine } = await protectedSetup({
    device: true,
    entry: { oauth: { flow: 'device' } },
  });
  const host = await openHost(machine, { isWindowOpen: true });
  await host.reaches('needs-auth');
  expect(host.view().auth.signIn).toBeNull();
  const outcome = host.client.call('auth.signIn', { name: 'notes' });
  await expect.poll(() => host.view().auth.signIn?.step).toBe('waiting');
  await expect(host.client.call('auth.paste', { name: 'notes', redirect: 'state=a' })).rejects.toThrow(
    'its code',
  );
  await provider.approve(host.view().auth.signIn.code);
  expect(await outcome).toBeNull();
  await provider.expireTokens();
  expect([await host.call(), provider.refreshes(), host.opened]).toEqual(['the notes', 1, []]);
  const { device_code, resource } = provider.tokenRequests[0];
  expect([resource, host.core.scrubber.scrub(device_code)]).toEqual([server.url, '[REDACTED]']);
  expect(filesHolding(machine.folder, [device_code])).toEqual([]);

  await host.client.call('config.edit', { operations: [{ op: 'unset', server: 'notes', path: ['oauth'] }] });
  await host.signIn();
  expect(provider.registrations, 'each flow has a client of its own').toHaveLength(2);
});

it('takes the place of a sign-in that waits for the browser', async () => {
  const host = await openHost((await protectedSetup({ device: true })).machine);
  const { outcome } = await host.begin();
  expect(host.view().auth.signIn).toMatchObject({ code: null, offersCode: true });
  host.client.call('auth.signIn', { name: 'notes', flow: 'device' }).catch(() => {});
  expect((await outcome).cause).toBe('sign-in-cancelled');
  await expect.poll(() => host.view().auth.signIn?.code).toEqual(expect.any(String));
});

it('is refused, with the way back to the browser, where the provider lacks it', async () => {
  const host = await hostAt(await startBentProvider(), { flow: 'device' });
  expect(await host.attempt()).toMatchObject({
    cause: 'no-device-flow',
    remedies: [{ key: 'oauth.flow', value: 'browser' }],
  });
});

describe('while it waits', () => {
  async function waiting({ answers = [], oauth = {}, codes = {} }) {
    const mock = Object.assign(await startBentProvider(), { codes });
    mock.metadata = { device_authorization_endpoint: `${mock.site}/device` };
    // The server's first provider has no device flow, so its second is taken.
    mock.about = { authorization_servers: [(await startBentProvider()).site, mock.site] };
    const entry = { url: mock.url, auth: 'oauth', oauth: { flow: 'device', ...oauth } };
    const parts = authWithKeychain(createMachine(), entry);
    const { clock } = parts;
    const [start, tries] = [clock.now(), []];
    mock.refuse.token = () => tries.push((clock.now() - start) / 1000) && answers.shift();
    const signIn = parts.begin();
    /** Moves the clock to the end of the next pause, once that has begun. */
    async function pause(seconds) {
      await expect
        .poll(() => [...clock.timers].map(({ at }) => at - clock.elapsed()))
        .toContain(seconds * 1000);
      await clock.advance(seconds * 1000);
    }
    return { ...parts, signIn, tries, pause, start, page: await signIn.invitation };
  }

  it('keeps the provider’s pace, and slows down when told to or when the provider is down', async () => {
    const answers = [
      { error: 'authorization_pending' },
      { error: 'slow_down' },
      { error: 'down', status: 503 },
    ];
    const { signIn, tries, pause } = await waiting({ answers, codes: { interval: 2 } });
    for (const seconds of [2, 2, 7, 14]) await pause(seconds);
    expect([await signIn.outcome, tries]).toEqual([null, [2, 4, 11, 25]]);
  });

  it('understands Google’s and GitHub’s ways of saying the same', async () => {
    const answers = [428, 200].map((status) => ({ error: 'authorization_pending', status }));
    const codes = { verification_uri: undefined, verification_url: 'https://enter.invalid/' };
    const { signIn, page, pause } = await waiting({ answers, codes });
    for (const seconds of [5, 5, 5]) await pause(seconds);
    expect([await signIn.outcome, page.url]).toEqual([null, 'https://enter.invalid/']);
  });

  it.each([
    ['access_denied', 'consent-denied'],
    ['expired_token', 'sign-in-timeout'],
    ['invalid_grant', 'provider-error'],
  ])('stops at %s', async (error, cause) => {
    const { signIn, pause, keychain } = await waiting({ answers: [{ error }] });
    await pause(5);
    expect([(await signIn.outcome).cause, keychain.text()]).toEqual([cause, '']);
  });

  it.each([
    [{ timeout: 3 }, { expires_in: 900 }],
    [{}, { expires_in: '3' }],
  ])('gives up at the sooner of %j and %j', async (oauth, codes) => {
    const { signIn, page, start, clock, tries } = await waiting({ oauth, codes });
    expect(page.deadline).toBe(start + 3000);
    await clock.advance(60_000);
    expect([(await signIn.outcome).cause, tries]).toEqual(['sign-in-timeout', []]);
  });

  it.each(['http://enter.invalid/', 'file:///etc/hosts'])('sends nobody to %s', async (verification_uri) => {
    const { signIn, page } = await waiting({ codes: { verification_uri } });
    expect([page, (await signIn.outcome).cause]).toEqual([null, 'insecure-provider']);
  });
});
