import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startBentProvider, visit } from '../../support/bent-provider';
import { launchApp, ROOT } from '../../support/desktop';
import { filesHolding } from '../../support/files-holding';
import { startKeyring } from '../../support/keyring';
import { authorize, browse, startProvider } from '../../support/oauth-provider';
import { startProtectedServer } from '../../support/protected-server';

/** The app with no servers yet, on a keyring of its own. The addresses it opens are noted instead. */
async function setup(keyringOptions = {}, providerOptions = {}) {
  const keyring = await startKeyring(keyringOptions);
  onTestFinished(() => keyring.stop());
  const provider = await startProvider(providerOptions);
  const server = await startProtectedServer(provider);
  const app = await launchApp({ config: { mcp_servers: {} }, env: keyring.env });
  await app.electron.evaluate(({ shell }) => {
    globalThis.opened = [];
    shell.openExternal = async (url) => void globalThis.opened.push(url);
  });
  const add = (entry) => app.call('config.edit', { operations: [{ op: 'add', server: 'notes', entry }] });
  async function opens(nth) {
    const opened = () => app.electron.evaluate(() => globalThis.opened);
    await expect.poll(opened).toHaveLength(nth);
    return (await opened()).at(-1);
  }
  return { keyring, provider, server, app, add, opens };
}

const rowOf = ({ page }) => page.getByRole('article', { name: 'notes' });
const cardOf = ({ page }) => page.getByRole('region', { name: /^(Sign-in|登录)$/ });
const press = (within, name) => within.getByRole('button', { name, exact: true }).click();

async function call(app, tool) {
  const { json } = await app.call('tools.call', { name: `mcp_notes_${tool}`, argumentsJson: '{}' });
  return JSON.parse(json).content[0].text;
}

describe.runIf(process.platform === 'linux')('signing in', () => {
  test('happens once: the token survives a restart, in the keyring and in no file', async () => {
    const { keyring, provider, server, app, add, opens } = await setup();
    await add(server.entry);
    await browse(await opens(1));
    await rowOf(app).getByText('Connected').waitFor();
    expect(await call(app, 'read')).toBe('the notes');
    await app.electron.close();

    const again = await launchApp({ home: app.home });
    await rowOf(again).getByText('Connected').waitFor();
    expect(await call(again, 'read')).toBe('the notes');
    expect(provider.tokenRequests).toHaveLength(1);

    await provider.expireTokens();
    await call(again, 'leak');
    await press(rowOf(again), 'notes');
    await cardOf(again).getByText(provider.issuer).waitFor();
    await cardOf(again).getByText('Once, just now').waitFor();
    expect(await again.axe()).toEqual([]);
    await again.screenshot('sign-in-done');
    const shown = (await again.page.content()) + JSON.stringify(await again.call('state.snapshot'));
    expect(provider.secrets().filter((secret) => shown.includes(secret))).toEqual([]);
    const inKeyring = () =>
      keyring.secretTool('search', '--all', 'xdg:schema', 'org.freedesktop.Secret.Generic');
    expect(await inKeyring()).toContain(provider.issued[1].access_token);
    expect(filesHolding(app.home.folder, provider.secrets())).toEqual([]);

    await press(cardOf(again), 'Sign out');
    await cardOf(again).getByText('You are not signed in').waitFor();
    await again.page.getByText('its access is revoked').first().waitFor();
    expect(await provider.isGrantAlive()).toBe(false);
    expect(await inKeyring()).not.toContain('access_token');
  });

  test('is offered for a 401, can be cancelled, and takes a pasted redirect and a step up', async () => {
    const { provider, server, app, add, opens } = await setup();
    await add({ url: server.url });
    await press(rowOf(app), 'Sign in with OAuth');
    await opens(1);
    expect(readFileSync(app.configPath, 'utf8')).toContain('auth: oauth');
    await press(rowOf(app), 'Cancel');
    await rowOf(app).getByRole('button', { name: 'Sign in', exact: true }).waitFor();
    await app.screenshot('sign-in-row');

    provider.denies = '<b>Not today</b>';
    await press(rowOf(app), 'Sign in');
    await press(rowOf(app), 'Finish signing in…');
    await browse(await opens(2));
    const card = cardOf(app);
    await card.getByText('access_denied: <b>Not today</b>').waitFor();
    await app.screenshot('sign-in-denied');

    provider.denies = '';
    await press(card, 'Sign in');
    const url = await opens(3);
    expect(await card.getByLabel('Sign-in page').inputValue()).toBe(url);
    const field = card.getByLabel('Address the browser ended on');
    await field.fill('http://127.0.0.1/callback?code=a&state=b');
    await field.press('Enter');
    await card.getByText('belongs to another sign-in').waitFor();
    await app.resize(900, 600);
    expect(await app.axe()).toEqual([]);
    await app.screenshot('sign-in-pending');
    await field.fill(String(await authorize(url)));
    await press(card, 'Finish');
    await card.getByText('notes:read').waitFor();

    await expect.poll(() => call(app, 'write')).toContain('more permissions');
    await card.getByText('Sign in again to grant notes:write').waitFor();
    await app.call('settings.update', { language: 'zh-CN', theme: 'dark' });
    await card.getByText('部分工具需要更多权限').waitFor();
    await app.screenshot('sign-in-step-up');
    await press(card, '重新登录');
    await browse(await opens(4));
    await expect.poll(() => call(app, 'write')).toBe('written');
  });

  test('gets past each refusal with one click, and Overview then lists what is loosened', async () => {
    const { app, add, opens } = await setup();
    const mock = await startBentProvider();
    mock.metadata = { issuer: 'https://auth.example.invalid' };
    await add({ url: mock.url, auth: 'oauth', ssl_verify: false, oauth: { client_id: 'desk' } });
    await press(rowOf(app), 'notes');
    const card = cardOf(app);
    await card.getByText('oauth.issuer: https://auth.example.invalid').waitFor();
    expect(await app.axe()).toEqual([]);
    await app.screenshot('sign-in-refused');
    await press(card, 'Accept this issuer');
    await opens(1);

    await press(card, 'The page shows an error');
    await app.screenshot('sign-in-stuck');
    await press(card, 'Leave out “resource”');
    await visit(await opens(2));
    await card.getByText('Token expires').waitFor();
    expect(mock.seen.authorize[0]).not.toHaveProperty('resource');
    const notice = app.page.getByRole('status').filter({ hasText: 'checked less than others' });
    expect(await notice.locator('code').allTextContents()).toEqual([
      'ssl_verify',
      'oauth.issuer',
      'oauth.omit_params',
    ]);
    await app.resize(900, 600);
    await app.call('settings.update', { language: 'zh-CN', theme: 'dark' });
    await app.page.getByText('此服务器的检查比其他服务器宽松').waitFor();
    expect(await app.axe()).toEqual([]);
    await app.screenshot('sign-in-loosened');
  });

  test('can change to a code, which is entered elsewhere', async () => {
    const { provider, server, app, add, opens } = await setup({}, { device: true });
    await add(server.entry);
    await opens(1);
    await press(rowOf(app), 'Finish signing in…');
    const card = cardOf(app);
    await press(card, 'Use a code instead');
    const code = await card.getByLabel('Code', { exact: true }).textContent();
    expect(await app.axe()).toEqual([]);
    await app.screenshot('sign-in-code');
    await provider.approve(code);
    await card.getByText('notes:read').waitFor();
    await opens(1);
  });

  test('with no keychain, says so and offers the file store with its warning', async () => {
    const { provider, server, app, add, opens } = await setup({ missing: true });
    await add(server.entry);
    await rowOf(app).getByText('locked or missing').waitFor();
    await press(rowOf(app), 'Use the file store…');
    const dialog = app.page.getByRole('dialog');
    await dialog.getByText('Hermes uses the same files and takes no lock').waitFor();
    expect(await app.axe()).toEqual([]);
    await app.screenshot('sign-in-file-store');
    await press(dialog, 'Use the file store');
    await browse(await opens(1));
    await rowOf(app).getByText('Connected').waitFor();
    expect(filesHolding(app.home.folder, provider.secrets())).toEqual([
      join(app.home.folder, 'hermes/mcp-tokens/notes.json'),
    ]);
  });

  test('ends on a page that follows the browser’s light or dark theme', async () => {
    const { server, app, add, opens } = await setup();
    await add(server.entry);
    // The app's windows have no network, so the page is fetched here and only drawn there.
    const html = await (await browse(await opens(1))).text();
    const opening = app.electron.waitForEvent('window');
    await app.electron.evaluate(
      ({ BrowserWindow }, url) => {
        const browser = new BrowserWindow({
          width: 700,
          height: 460,
          webPreferences: { partition: 'browser' },
        });
        return browser.loadURL(url);
      },
      `data:text/html,${encodeURIComponent(html)}`,
    );
    const page = await opening;
    await page.getByRole('heading', { name: 'Signed in to notes' }).waitFor();
    for (const [colorScheme, card] of [
      ['light', 'rgb(255, 255, 255)'],
      ['dark', 'rgb(30, 30, 35)'],
    ]) {
      await page.emulateMedia({ colorScheme });
      expect(await page.getByRole('main').evaluate((main) => getComputedStyle(main).backgroundColor)).toBe(
        card,
      );
      await page.screenshot({ path: join(ROOT, 'test-results', `sign-in-landing-${colorScheme}.png`) });
    }
  });
});
