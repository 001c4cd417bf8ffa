import { expect, it } from 'vitest';
import { trayModel } from '../../../electron/main/tray-model';
import { HOST_WORDS } from '#shared/locales/host-words';
import { browse } from '../../support/oauth-provider';
import { openHost, protectedSetup } from '../../support/signing-in';

it('offers Sign In, Cancel and Sign Out in the tray, each when it applies', async () => {
  const host = await openHost((await protectedSetup()).machine);
  async function offered() {
    const { items } = trayModel(await host.client.call('state.snapshot', {}), HOST_WORDS.en);
    const { submenu } = items.find((item) => item.submenu);
    return submenu.filter(({ command }) => command?.type.includes('sign')).map(({ label }) => label);
  }
  await host.reaches('needs-auth');
  expect(await offered()).toEqual(['Sign In…']);
  const { url } = await host.begin();
  expect(await offered()).toEqual(['Cancel Sign-In']);
  await browse(url);
  await host.reaches('connected');
  expect(await offered()).toEqual(['Sign Out']);
  await host.call('write');
  expect(await offered()).toEqual(['Sign In…', 'Sign Out']);
});
