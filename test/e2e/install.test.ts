import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { launchApp } from '../support/desktop';
import { expectFlawless } from '../support/flawless';
import { serverJson, startMcpRegistry } from '../support/mcp-registry';
import { serverNeeding, startNpmRegistry } from '../support/npm-registry';
import { serve } from '../support/http-servers';
import { button, command, shows, tryTool } from '../support/panel';

const SECRET = 'quill-3f9a1c77e0b24d58';

const notes = (url) =>
  serverJson('com.quill/notes', {
    title: 'Quill Notes',
    description: 'Read, search and write the notes of your Quill workspace.',
    remotes: [
      { type: 'streamable-http', url, headers: [{ name: 'X-Api-Key', isRequired: true, isSecret: true }] },
    ],
    packages: [
      {
        registryType: 'npm',
        identifier: 'quill-notes',
        version: '1.0.0',
        environmentVariables: [
          {
            name: 'QUILL_TOKEN',
            description: 'From Settings › API in Quill.',
            isRequired: true,
            isSecret: true,
          },
          {
            name: 'QUILL_URL',
            description: 'Where your workspace is.',
            default: 'https://api.quill.example',
          },
          { name: 'QUILL_ORDER', description: 'How notes are listed.', choices: ['newest', 'oldest'] },
          { name: 'NODE_OPTIONS', value: '--require ./other.js' },
        ],
        packageArguments: [
          { type: 'named', name: '--export', description: 'Where exports go.', format: 'filepath' },
        ],
      },
    ],
  });

test('a server is found, filled in, tested and only then saved', { timeout: 240_000 }, async () => {
  const npm = await startNpmRegistry();
  onTestFinished(() => npm.close());
  const needed = await serve((_seen, response) => response.end());
  await npm.publish(serverNeeding(needed.url, 'quill-notes', '1.0.0', { secret: 'QUILL_TOKEN' }));
  const site = { status: null };
  const { url } = await serve((_seen, response) => site.status && response.writeHead(site.status).end());
  const registry = await startMcpRegistry([notes(url)]);
  onTestFinished(registry.close);
  const app = await launchApp({ config: { mcp_servers: {} }, env: { TALARIA_REGISTRY_URL: registry.url } });
  const { page } = app;
  const saved = () => parse(readFileSync(app.configPath, 'utf8')).mcp_servers;
  await app.resize(900, 600);

  await command(page, 'Discover');
  await page.getByRole('searchbox').fill('quill');
  await page.getByRole('button', { name: /^Install/ }).click();
  const dialog = page.getByRole('dialog', { name: 'Install Quill Notes' });
  const install = button(dialog, 'Test and install');
  const token = dialog.getByLabel('QUILL_TOKEN');
  await shows(dialog.getByRole('group', { name: 'What it runs' }), /npx -y quill-notes@1\.0\.0/);
  await shows(dialog, /NODE_OPTIONS is left out/);
  await install.click();
  await shows(dialog.getByRole('alert'), /The server needs this/);
  await token.fill(SECRET);
  await page.keyboard.press('Escape');
  await button(dialog, 'Keep open').click();
  await app.screenshot('install-small');
  await button(dialog, '4 optional settings').click();
  await expectFlawless(app);
  await app.resize(1200, 1100);
  await app.screenshot('install-form');

  // The remote hangs, and then refuses the key.
  await dialog.getByLabel('Run it from').selectOption('remote');
  await dialog.getByLabel('X-Api-Key').fill('wrong-key-123456');
  await install.click();
  await shows(dialog, /Testing it before it is saved/);
  await app.screenshot('install-testing');
  await button(dialog, 'Stop the test').click();
  site.status = 401;
  await install.click();
  await shows(dialog, /did not accept your secret[^]*HTTP 401/);
  await expectFlawless(app);
  await app.call('settings.update', { theme: 'dark', language: 'zh-CN' });
  await page.getByText(/未保存任何内容/).waitFor();
  await app.screenshot('install-failed');
  await app.call('settings.update', { theme: 'light', language: 'en' });
  expect(saved()).toEqual({});

  await dialog.getByLabel('Run it from').selectOption('npm');
  expect(await token.inputValue()).toBe(SECRET);
  const isConfined = await dialog.getByRole('switch', { name: 'Run it in a sandbox' }).isVisible();
  await token.press('Enter');
  // It needs a host in order to start, which nobody has proposed.
  if (isConfined) {
    await button(dialog, `Allow ${needed.host}`).waitFor({ timeout: 120_000 });
    await app.screenshot('install-blocked');
    await button(dialog, `Allow ${needed.host}`).click();
    await page.keyboard.press('Enter');
  }
  await dialog.waitFor({ state: 'detached', timeout: 120_000 });
  expect(saved().notes).toMatchObject({ args: ['-y', 'quill-notes@1.0.0'], scope: 'project' });
  expect(saved().notes.env).toEqual({
    QUILL_TOKEN: '${NOTES_QUILL_TOKEN}',
    QUILL_URL: 'https://api.quill.example',
  });
  if (isConfined) expect(saved().notes.sandbox).toEqual({ network: ['api.quill.example', needed.host] });
  await shows(await tryTool(page, 'notes', 'about'), new RegExp(`secretLength\\W+${SECRET.length}`));
});
